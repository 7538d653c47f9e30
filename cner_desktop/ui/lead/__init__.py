"""The lead's view of everyone's work."""
