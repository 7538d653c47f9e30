"""Between i2b2's line and token numbers and our offsets."""

import re
from typing import NamedTuple

_WORD = re.compile(r"\S+")


class Token(NamedTuple):
    start: int
    end: int
    line: int
    number: int


def grid(text: str) -> list[list[Token]]:
    """Each line's words, numbered as in the release.

    Only a line feed ends a line, and a line that starts with white space has an empty token 0.
    """
    lines, offset = [], 0
    for line_number, line in enumerate(text.split("\n"), 1):
        words = _WORD.finditer(text, offset, offset + len(line))
        numbered = enumerate(words, int(line[:1].isspace()))
        lines.append([Token(*word.span(), line_number, number) for number, word in numbered])
        offset += len(line) + 1
    return lines
