"""Carries out a plan. This is where torch is loaded."""

from collections.abc import Mapping, Sequence

from cner_desktop.formats import Report, read_documents
from cner_desktop.jobs.child import Link
from cner_desktop.jobs.training.comparison import compare
from cner_desktop.jobs.training.plans import Plan, TrainingResult
from cner_model import Document
from cner_model.training.corpus import Corpus
from cner_model.training.ensembles import train_model
from cner_model.training.events import Listener, Stage
from cner_model.training.run import Run
from cner_resources import fictional_notes, is_validation_note

# Enough for a curve; the final comparison uses every held-out note.
_MOST_NOTES_FOR_CURVE = 50


def run_training(plan: Plan, listen: Listener) -> TrainingResult:
    split, renamed = plan.notes.split, plan.notes.renamed
    run = Run(
        corpus=Corpus.of(split.training),
        start=plan.start,
        settings=plan.settings,
        validation=split.held_out[:_MOST_NOTES_FOR_CURVE],
        replayed=replay_notes(renamed) if plan.settings.replay else (),
        renamed=renamed,
        device=plan.device,
        name=plan.name,
    )
    train_model(run, plan.out, listen, seeds=plan.seeds)
    if plan.rival is None or not split.held_out:
        return TrainingResult(plan.out, None)
    listen(Stage("Comparing the old model with the new"))
    comparison = compare(plan.rival, plan.out, split.held_out, blind=split.blind, renamed=renamed)
    return TrainingResult(plan.out, comparison)


def work(link: Link, plan: Plan) -> TrainingResult:
    """Sends training events."""
    return run_training(plan, link.send)


def replay_notes(renamed: Mapping[str, str]) -> Sequence[Document]:
    """The bundled model's own fictional training notes, which say nothing of other labels."""
    notes = [
        note.relabelled(renamed)
        for path in fictional_notes()
        for position, note in enumerate(read_documents([path], Report()))
        if not is_validation_note(position)
    ]
    return Corpus.of(notes).documents
