"""What readers share: the checks on a note and its metadata, and the records of a JSON file."""
