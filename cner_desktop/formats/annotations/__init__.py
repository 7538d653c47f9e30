"""Formats that hold notes with their annotations."""
