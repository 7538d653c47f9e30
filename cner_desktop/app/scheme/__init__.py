"""Changing the scheme, and finding a label in it."""
