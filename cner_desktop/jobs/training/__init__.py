"""Training, as the window, the commands and Python ask for it. Only `running` loads torch."""
