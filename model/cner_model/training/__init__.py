"""One training loop, and the settings and data that it is given."""
