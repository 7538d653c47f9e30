"""What a lead sees of everyone's work."""
