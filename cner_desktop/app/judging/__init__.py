"""Adjudication: the dispute in hand, and rulings on all that are like it."""
