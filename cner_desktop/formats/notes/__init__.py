"""Formats that hold notes with no annotations."""
