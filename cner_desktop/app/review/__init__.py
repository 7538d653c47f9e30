"""The open note: its selection, its lists, and the corrections made to it."""
