"""The tabs beside the text."""
