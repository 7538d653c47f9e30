"""A team at work: dealing, merging, agreement, adjudication and audit."""
