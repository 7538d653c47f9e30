"""An evaluation's mistakes as a table, with a row for each."""

import json
from collections.abc import Iterable
from pathlib import Path

from cner_desktop.formats.intake.json_files import write_lines
from cner_desktop.formats.reports.csv_files import Cell, write_csv
from cner_desktop.jobs.outputs import format_by_extension
from cner_model import CnerError
from cner_model.annotations.mistakes import Mistake

_COLUMNS = (
    *("note", "kind", "start", "end", "attribute"),
    *("gold_text", "gold", "predicted_text", "predicted", "score", "context"),
)
# In characters, on each side.
_CONTEXT = 40


def check_error_table(out: Path) -> None:
    format = format_by_extension(out)
    if format is not None and out.suffix.lower() not in (".csv", ".json", ".jsonl"):
        raise CnerError(f"Errors are written as .csv, .jsonl or .json, and not as {out.suffix}.")


def write_error_table(mistakes: Iterable[Mistake], path: Path) -> None:
    """As JSON if the extension says so, and otherwise as CSV."""
    rows = map(_row, mistakes)
    records = (dict(zip(_COLUMNS, row, strict=True)) for row in rows)
    if path.suffix.lower() == ".jsonl":
        write_lines(records, path)
    elif path.suffix.lower() == ".json":
        path.write_text(json.dumps(list(records), indent=1) + "\n", "utf-8")
    else:
        write_csv(_COLUMNS, rows, path)


def _row(mistake: Mistake) -> list[Cell]:
    (start, end), predicted, score = mistake.edges, mistake.predicted, None
    if predicted is not None:
        score = predicted.scores.get(mistake.attribute) if mistake.attribute else predicted.score
    sides = (
        cell or None
        for side in (mistake.gold, predicted)
        for cell in (mistake.words(side), mistake.answer(side))
    )
    context = " ".join(mistake.note.text[max(0, start - _CONTEXT) : end + _CONTEXT].split())
    return [
        mistake.note.id,
        str(mistake.kind),
        start,
        end,
        mistake.attribute,
        *sides,
        score,
        context,
    ]
