"""CSV that a spreadsheet shows as it was written."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

Cell = str | int | float | None
_LIKE_A_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def write_csv(header: Sequence[Cell], rows: Iterable[Sequence[Cell]], path: Path) -> int:
    """Returns how many cells were given a leading apostrophe, lest they be run as formulas."""
    guarded = 0

    def inert(cell: Cell) -> Cell:
        nonlocal guarded
        if not isinstance(cell, str) or not _LIKE_A_FORMULA.match(cell) or _NUMBER.fullmatch(cell):
            return cell
        guarded += 1
        return f"'{cell}"

    # Without the mark, Excel takes UTF-8 for Windows-1252.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Quoted, so that a spreadsheet set to split at semicolons finds no new cell inside one.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(inert, row) for row in chain([header], rows))
    return guarded
