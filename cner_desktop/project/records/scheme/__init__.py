"""The scheme as rows: its labels, its other parts, and what a note was finished under."""
