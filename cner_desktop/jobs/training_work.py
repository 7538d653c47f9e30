"""Carries out a training request. This is where torch is loaded."""

from cner_desktop.jobs.child import Link
from cner_desktop.jobs.comparison import compare
from cner_desktop.jobs.training import TrainingRequest, TrainingResult, replay_notes
from cner_model.training.corpus import Corpus
from cner_model.training.ensembles import train_model
from cner_model.training.events import Listener, Stage
from cner_model.training.run import Run

# Enough for a curve; the final comparison uses every held-out note.
_MOST_NOTES_FOR_CURVE = 50


def run_training(request: TrainingRequest, listen: Listener) -> TrainingResult:
    split = request.split
    run = Run(
        corpus=Corpus.of(split.training),
        start=request.start,
        settings=request.settings,
        validation=split.held_out[:_MOST_NOTES_FOR_CURVE],
        replayed=replay_notes(request.renamed) if request.settings.replay else (),
        renamed=request.renamed,
        device=request.device,
        name=request.name,
    )
    train_model(run, request.out, listen, seeds=request.seeds)
    if request.rival is None or not split.held_out:
        return TrainingResult(request.out, None)
    listen(Stage("Comparing the old model with the new"))
    comparison = compare(
        request.rival, request.out, split.held_out, blind=split.blind, renamed=request.renamed
    )
    return TrainingResult(request.out, comparison)


def work(link: Link, request: TrainingRequest) -> TrainingResult:
    """Sends training events."""
    return run_training(request, link.send)
