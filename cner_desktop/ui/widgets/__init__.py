"""What all the screens are built from."""
