"""The sizes past which input is refused at once."""

NOTE_CHARACTERS = 2_000_000
# No encoding that we read, nor JSON's escapes, takes more for a note within the limit.
NOTE_BYTES = 16 * NOTE_CHARACTERS
TOO_LONG = f"it is longer than the limit of {NOTE_CHARACTERS:,} characters a note."
