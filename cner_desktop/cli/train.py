"""train."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cner_desktop.cli import options, recipes
from cner_desktop.cli.console import Update, conclude, progress, say, table
from cner_desktop.formats import Report
from cner_desktop.formats.io.outputs import check_output, followed
from cner_desktop.formats.io.staging import keep_private
from cner_desktop.jobs.model_replacing import replace_model
from cner_desktop.phrasing import plural
from cner_desktop.project.storage.folders import SUFFIX, is_project
from cner_model import CnerError, Document
from cner_model.description import read_description
from cner_model.errors import ModelError
from cner_model.settings import Recipe
from cner_model.training.events import EpochEnd, Progress, TrainingEvent
from cner_model.training.presets import PRESETS, preset
from cner_resources import bundled_model

if TYPE_CHECKING:
    from cner_desktop.jobs.comparison import Comparison


def train(
    source: Annotated[Path, typer.Argument(help="Labelled notes, or a project.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model folder to make.")],
    start_from: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Fine-tune this model.")
    ] = None,
    preset_name: Annotated[
        str | None,
        typer.Option(
            "--preset",
            callback=options.checked_by(preset),
            help=f"Train a new network: {', '.join(PRESETS)}.",
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1)] = None,
    epochs: Annotated[int | None, typer.Option(min=1)] = None,
    seeds: Annotated[
        int, typer.Option(min=1, max=50, help="Train this many seeds, as one voting model.")
    ] = 1,
    test: Annotated[
        Path | None, typer.Option(help="Labelled notes to score the result on.")
    ] = None,
    changes: recipes.Changes = None,
    config: recipes.Config = None,
    elmo: recipes.Elmo = None,
    vectors: recipes.Vectors = None,
    encoder: recipes.Encoder = None,
    device: options.Device = "auto",
    hold_out: Annotated[
        float, typer.Option(min=0, max=0.9, help="The share of a file's notes to keep for testing.")
    ] = 0.0,
    annotator: options.Whose = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the model that is there, once this is made.")
    ] = False,
) -> None:
    """Train a model. With neither --from nor --preset, fine-tune the bundled one."""
    from cner_desktop.jobs.training import TrainingRequest, cautions, fine_tuning_settings
    from cner_desktop.jobs.training_notes import training_notes
    from cner_model.training.corpus import Corpus

    if start_from and preset_name:
        raise typer.BadParameter("Give --from or --preset, not both.")
    if hold_out and is_project(source):
        raise typer.BadParameter("A project keeps its own split.", param_hint="--hold-out")
    out = followed(out)
    parent = None if preset_name else start_from or bundled_model()
    _check_out(out, force, [source, *filter(None, [parent])])
    report = Report()
    split, renamed = training_notes(source, report, hold_out=hold_out, annotator=annotator)
    if not split.training:
        conclude(report)
    corpus = Corpus.of(split.training)
    testing = training_notes(test, report)[0].training if test else []
    if test and not testing:
        report.refuse(test, "it holds no labelled notes to score on.")
        conclude(report)
    if parent is None:
        base = preset(preset_name or "")
    else:
        network = read_description(parent).network
        base = Recipe(network=network, training=fine_tuning_settings(parent, corpus))
    given = recipes.changes_in(config, changes)
    given |= {
        name: value for name, value in (("seed", seed), ("epochs", epochs)) if value is not None
    }
    recipe = recipes.adjusted(base, given, elmo=elmo, words=vectors, transformer=encoder)
    if parent and recipe.network != base.network:
        raise typer.BadParameter(
            "Fine-tuning keeps the network as it is. Use --preset for another."
        )
    request = TrainingRequest(
        split=split,
        # An old model stays until the new one is whole.
        out=out.with_name(f".{out.name}.new") if out.exists() else out,
        start=parent or recipe.network,
        settings=recipe.training,
        seeds=[(recipe.training.seed + number) % 2**32 for number in range(seeds)],
        rival=parent,
        renamed=renamed,
        device=device,
        name=out.name,
    )
    taught = plural(len(split.training), "note")
    say(f"Learning from {taught}, with {len(split.held_out):,} held out.")
    for caution in cautions(corpus):
        say(caution)

    from cner_desktop.jobs.training_work import run_training

    shutil.rmtree(request.out, ignore_errors=True)
    with progress("Training") as update:
        result = run_training(request, partial(show_event, update))
    keep_private(result.folder)
    if result.folder != out:
        replace_model(result.folder, out, report)
    if result.comparison:
        say(_described(result.comparison))
    if scored_on := testing or (split.held_out if seeds > 1 or not parent else []):
        print(_scores(out, scored_on, device))
    conclude(report, f"The model is in {out}.")


def _check_out(out: Path, force: bool, inputs: list[Path]) -> None:
    """--force replaces the folder, so it must hold a model and nothing that we need."""
    check_output(out, is_folder=True, force=force, inputs=inputs)
    if any(out.resolve() in path.resolve().parents for path in [*inputs, Path("here")]):
        raise CnerError(f"{out} holds an input or the current folder. Choose another place.")
    if out.exists() and any(out.iterdir()):
        try:
            read_description(out)
        except ModelError as error:
            raise CnerError(f"{out} holds no model of ours, so even --force leaves it.") from error
        if project := next(out.rglob(f"*{SUFFIX}"), None):
            raise CnerError(f"{out} holds the project {project.name}. Choose another place.")


def show_event(update: Update, event: TrainingEvent) -> None:
    if isinstance(event, Progress):
        update(event.done, 1.0)
    elif not isinstance(event, EpochEnd):
        say(f"{event.message}.")
    elif event.epoch:
        score = "" if event.f1 is None else f": held-out F1 {100 * event.f1:.1f}"
        say(f"Epoch {event.epoch} of {event.epochs} done{score}.")


def _scores(folder: Path, notes: Sequence[Document], device: str) -> str:
    from cner_desktop.jobs.experiments import MEASURES, score_model, spread

    outcome = score_model(folder, notes, device)
    rows = [[f"mean of {plural(len(outcome.seeds), 'seed')}", *map(outcome.single, MEASURES)]]
    if voted := outcome.ensemble:
        rows.append(["their vote", *(spread([getattr(voted.micro, each)]) for each in MEASURES)])
    return table(["Exact", "F1", "Precision", "Recall"], rows)


def _described(comparison: "Comparison") -> str:
    header = ["Exact F1", "Concepts", "Old", "New", "Gain (95% interval)"]
    return "\n".join([table(header, comparison.rows()), comparison.verdict(), comparison.caveat()])
