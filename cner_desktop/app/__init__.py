"""What is open and selected, and every command on it. The window draws this; it has no Qt."""
