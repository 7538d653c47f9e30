"""Tokens, sentences, and offsets between two spacings of a text."""
