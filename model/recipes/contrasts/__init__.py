"""Pairs of short labelled notes that differ only in what decides an assertion or a use."""

from contrasts.pairs import Contrasts

__all__ = ["Contrasts"]
