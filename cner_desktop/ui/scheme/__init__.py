"""What a project marks: its labels and its guide."""
