"""CNER Desktop: formats, projects, jobs, the window and the commands."""
