"""Correcting notes: their list, and the open one under its toolbar."""
