"""The parts of a search, and the orders in which notes are listed."""
