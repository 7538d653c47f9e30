"""Notes in, and work out."""
