"""Agreement, and settling what annotators disagree on."""
