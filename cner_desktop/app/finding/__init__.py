"""Searching the notes, and acting on many of them at once."""
