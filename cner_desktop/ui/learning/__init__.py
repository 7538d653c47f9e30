"""Models at work: suggesting, training, and how they have done."""
