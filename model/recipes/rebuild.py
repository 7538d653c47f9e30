"""Rebuilds the bundled model: python model/recipes/rebuild.py --out DIR"""

from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from calibration import fitted_calibration
from cner_desktop.cli.commands.train import show_event
from cner_desktop.cli.console import progress, say
from cner_desktop.formats import Report, read_documents
from cner_model import CnerError
from cner_model.description import read_description
from cner_model.training.corpus import Corpus
from cner_model.training.presets import preset
from cner_model.training.run import Run, train
from cner_resources import bundled_model, is_validation_note
from lexicons import MentionSwapper
from public_texts import fetch, training_files


def rebuild(
    out: Annotated[Path, typer.Option(help="The model folder to make.")],
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            help="A folder of the public texts and word lists. Without one, they are fetched."
        ),
    ] = None,
    calibrate_on: Annotated[
        Path | None,
        typer.Option(help="Labelled notes. Without them, the shipped numbers are kept."),
    ] = None,
    device: str = "auto",
) -> None:
    if out.exists():
        raise CnerError(f"{out} exists already. Choose another name.")
    if not sources:
        sources = [out.with_name(f"{out.name}-sources")]
        fetch(sources[0])
    files, recipe = training_files(sources), preset("bundled")
    notes = [note for file in files for n, note in enumerate(file) if not is_validation_note(n)]
    run = Run(
        corpus=Corpus.of(notes),
        start=recipe.network,
        settings=recipe.training,
        augment=MentionSwapper(sources),
        device=device,
        name="general",
    )
    say(f"Learning from {run.corpus.counts()}.")
    with progress("Training") as update:
        description = train(run, out, lambda event: show_event(update, event))
    calibration = read_description(bundled_model()).calibration
    if calibrate_on:
        calibration = fitted_calibration(out, list(read_documents([calibrate_on], Report())))
    replace(description, calibration=calibration).write(out)


if __name__ == "__main__":
    try:
        typer.run(rebuild)
    except (CnerError, OSError) as error:
        raise SystemExit(str(error)) from error
