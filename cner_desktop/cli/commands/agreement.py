"""agreement."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cner_desktop.cli import options
from cner_desktop.cli.console import say, table
from cner_desktop.cli.opening import opened

Out = Annotated[Path | None, typer.Option(help="Write it to this file.")]


def agreement(
    project: options.ProjectArgument,
    as_json: options.AsJson = False,
    by_note: Annotated[bool, typer.Option("--by-note", help="List each note too.")] = False,
) -> None:
    """Measure how far annotators agree, on the notes that both of a pair finished."""
    from cner_desktop.project.team.agreement import measure_agreement

    with opened(project) as lead:
        measured = measure_agreement(lead)
    if as_json:
        print(json.dumps(measured.as_dict(), indent=2))
    elif measured.pairs:
        kinds = ["pair", "label", *["note"] * by_note]
        print(
            "\n\n".join(
                table([by.title(), "Notes", *measured.columns], measured.rows(by)) for by in kinds
            )
        )
    if not measured.pairs:
        say("No note has been finished by two people, so there is nothing to compare.")
