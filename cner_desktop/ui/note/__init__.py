"""A note's text with spans drawn on it. Nothing here knows of projects or edits."""
