"""Links, attributes and fragments: the edits that take more than a span and a key."""
