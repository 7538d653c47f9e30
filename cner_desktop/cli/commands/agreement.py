"""agreement."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from cner_desktop.cli import options
from cner_desktop.cli.console import say, table
from cner_desktop.cli.opening import opened

if TYPE_CHECKING:
    from cner_desktop.project.team.agreement import Details

_DIFFERENCES_LISTED = 10


def agreement(
    project: options.ProjectArgument,
    as_json: options.AsJson = False,
    by_note: Annotated[bool, typer.Option("--by-note", help="List each note too.")] = False,
    confusion: Annotated[
        bool, typer.Option("--confusion", help="Give the whole confusion tables too.")
    ] = False,
) -> None:
    """Measure how far annotators agree, on the notes that both of a pair finished."""
    from cner_desktop.project.team.agreement import measure_agreement
    from cner_desktop.project.team.agreement.measures import COLUMNS

    with opened(project) as lead:
        measured = measure_agreement(lead)
    if as_json:
        print(json.dumps(measured.as_dict(), indent=2))
    elif measured.pairs:
        kinds = ["pair", "label", *["note"] * by_note]
        tables = [
            *(table([by.title(), "Notes", *measured.columns], measured.rows(by)) for by in kinds),
            table(COLUMNS, (each.cells() for each in measured.pooled.measures)),
            *_differences(measured.pooled),
            *(_confusion_tables(measured.pooled) if confusion else ()),
        ]
        print("\n\n".join(tables))
    if not measured.pairs:
        say("No note has been finished by two people, so there is nothing to compare.")


def _differences(details: "Details") -> Iterator[str]:
    found = [
        (count, topic.title, cell, details.confusion[topic].examples.get(cell, [])[:1])
        for topic in details.topics
        for cell, count in details.confusion[topic].differences
    ]
    rows = [
        [
            title,
            *cell,
            f"{count:,}",
            "".join(f"{h.note} {h.place.start}-{h.place.end}" for h in hits),
        ]
        for count, title, cell, hits in sorted(found, key=lambda e: -e[0])[:_DIFFERENCES_LISTED]
    ]
    if rows:
        yield table(["Commonest differences", "First", "Second", "Count", "Example"], rows)


def _confusion_tables(details: "Details") -> Iterator[str]:
    for topic in details.topics:
        counts, (rows, columns) = details.confusion[topic].counts, details.confusion[topic].axes()
        yield table(
            [f"{topic.title} (first down, second across)", *columns],
            ([row, *(f"{counts[row, column]:,}" for column in columns)] for row in rows),
        )
