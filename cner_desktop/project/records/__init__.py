"""What is stored and how it changes: the edit gate, the history and version vectors."""
