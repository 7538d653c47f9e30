"""A note's text with its entities drawn on it, and the keys and gestures that work there."""
