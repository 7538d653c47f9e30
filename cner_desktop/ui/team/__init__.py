"""A team at work: dealing, conflicts, agreement and audit."""
