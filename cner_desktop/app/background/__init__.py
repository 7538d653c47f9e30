"""What runs while the user works: imports, suggestions, training and backups."""
