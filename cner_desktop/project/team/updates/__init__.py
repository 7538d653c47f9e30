"""Carries the scheme, the guide, replies and new notes from the lead out to a hand-out."""
