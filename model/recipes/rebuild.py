"""Rebuilds the bundled model: python model/recipes/rebuild.py --out DIR"""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace as changed

from calibration import fitted_calibration
from cner_desktop.cli.commands.train import show_event
from cner_desktop.cli.console import progress, say
from cner_desktop.formats import Report, read_documents
from cner_model import CnerError
from cner_model.annotations.built_in import CONCEPTS
from cner_model.description import read_description
from cner_model.network.storage import load_network, save_network
from cner_model.training.job import Run
from cner_model.training.run import train
from cner_resources import bundled_model
from public_texts import fetch
from stages import Stages, blended


def rebuild(
    out: Annotated[Path, typer.Option(help="The model folder to make.")],
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            help="A folder of the public texts and word lists. Without one, they are fetched."
        ),
    ] = None,
    calibrate_on: Annotated[
        list[Path] | None,
        typer.Option(help="Labelled notes. Without them, the shipped numbers are kept."),
    ] = None,
    prose_model: Annotated[
        Path | None, typer.Option(help="A model that has had the first stage, to go on from.")
    ] = None,
    device: str = "auto",
) -> None:
    if out.exists():
        raise CnerError(f"{out} exists already. Choose another name.")
    if not sources:
        sources = [out.with_name(f"{out.name}-sources")]
        fetch(sources[0])
    labelled = [list(read_documents([path], Report())) for path in calibrate_on or ()]
    stages, between = Stages(sources), out.with_name(f"{out.name}-stages")
    first, start = prose_model or between / "prose", between / "laid-out"
    start.mkdir(parents=True, exist_ok=True)
    if not (prose_model or first.exists()):
        _train(stages.prose(), first, device)
    network = load_network(first)
    network.read_layout()
    save_network(network, changed(read_description(first), network=network.settings), start)
    if not (second := between / "typed").exists():
        _train(stages.typed(start), second, device)
    if not (third := between / "settled").exists():
        _train(stages.settling(second), third, device)
    made = read_description(third)
    made = changed(
        made,
        parent=None,
        usual_scheme=CONCEPTS,
        calibration=read_description(bundled_model()).calibration,
        training=made.training | {"data": stages.counts()},
    )
    out.mkdir()
    made = save_network(blended(load_network(third), load_network(first)), made, out)
    if labelled:
        changed(made, calibration=fitted_calibration(out, labelled)).write(out)
    shutil.rmtree(between)


def _train(run: Run, out: Path, device: str) -> None:
    say(f"Learning from {run.corpus.counts()}.")
    with progress("Training") as update:
        train(replace(run, device=device, name="general"), out, lambda e: show_event(update, e))


if __name__ == "__main__":
    try:
        typer.run(rebuild)
    except (CnerError, OSError) as error:
        raise SystemExit(str(error)) from error
