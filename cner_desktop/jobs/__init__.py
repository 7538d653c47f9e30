"""Long work: reading files, suggesting and training. The window runs each in a child process."""
