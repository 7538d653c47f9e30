"""Fits a run to its corpus: what is new in it, what is worth changing, and how sure to be."""
