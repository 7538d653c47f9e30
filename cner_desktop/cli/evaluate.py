"""evaluate."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cner_desktop.cli import options
from cner_desktop.cli.console import conclude, table
from cner_desktop.formats import Report
from cner_desktop.jobs.evaluating import paired_spans
from cner_desktop.phrasing import plural
from cner_model.annotations import scoring

_MEASURES = {"exact": scoring.exact, "overlap": scoring.overlap}


def evaluate(
    gold: Annotated[Path, typer.Argument(help="The right answers, or a project's finished notes.")],
    predicted: Annotated[Path, typer.Argument(help="What to score, or a project's suggestions.")],
    as_json: options.AsJson = False,
) -> None:
    """Score predicted spans against gold ones. Notes are paired by id."""
    report = Report()
    notes = paired_spans(gold, predicted, report)
    if not notes:
        report.refuse(gold, "there are no labelled notes to score.")
        conclude(report)
    scores = {name: scoring.score_notes(notes.values(), each) for name, each in _MEASURES.items()}
    assertions = scoring.attribute_score("assertion", notes.values())
    if as_json:
        any_label = scoring.score_notes(notes.values(), scoring.exact_span)
        results = {name: score.as_dict() for name, score in scores.items()}
        results |= {"exact_span": any_label.micro.as_dict(), "assertions": assertions.as_dict()}
        print(json.dumps({"notes": len(notes), **results}, indent=2))
    else:
        if assertions.labels:
            scores["assertions"] = assertions
        print("\n\n".join(_table(name, score) for name, score in scores.items()))
    conclude(report, f"Scored {plural(len(notes), 'note')}.")


def _table(name: str, score: scoring.Score) -> str:
    rows = [
        [
            label,
            *(f"{100 * x:.1f}" for x in (c.precision, c.recall, c.f1)),
            *map(str, (c.tp, c.fp, c.fn)),
        ]
        for label, c in [*score.labels.items(), ("all (micro)", score.micro)]
    ]
    rows.append(["all (macro)", *(f"{100 * x:.1f}" for x in score.macro.values()), "", "", ""])
    return table([name.capitalize(), "Precision", "Recall", "F1", "Right", "Wrong", "Missed"], rows)
