"""Models: training one, choosing one, and how they have done."""
