"""The sizes past which input is refused at once."""

from cner_model.annotations.documents import LONGEST_NOTE

NOTE_CHARACTERS = LONGEST_NOTE
# No encoding that we read, nor JSON's escapes, takes more for a note within the limit.
NOTE_BYTES = 16 * NOTE_CHARACTERS
TOO_LONG = f"it is longer than the limit of {NOTE_CHARACTERS:,} characters a note."

# For what cannot be streamed: a PDF, a JSON or XML document, an unpacked Word file.
WHOLE_FILE_BYTES = 500_000_000
TOO_LARGE = f"it is larger than the limit of {WHOLE_FILE_BYTES // 10**6} MB for a file of its kind."

# Twice MIMIC-III's note table.
UNPACKED_BYTES = 8_000_000_000
UNPACKS_TOO_LARGE = f"it unpacks to more than the limit of {UNPACKED_BYTES // 10**9} GB."
ARCHIVE_FILES = 500_000
ARCHIVE_DEPTH = 4


# Of a label, an attribute or a relation type, and of an annotation's id.
NAME_CHARACTERS = 500
