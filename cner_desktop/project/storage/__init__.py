"""The file: its tables, lock, backups and migrations."""
