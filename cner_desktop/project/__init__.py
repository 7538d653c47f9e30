"""A project: one SQLite file of notes, suggestions and people's work. No Qt, no torch."""
