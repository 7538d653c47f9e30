"""Edits to the scheme and the guide."""
