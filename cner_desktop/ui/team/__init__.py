"""A team at work: dealing, the inbox, updates, conflicts and audit."""
