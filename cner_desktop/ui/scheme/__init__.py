"""What a project marks: its scheme and its guide."""
