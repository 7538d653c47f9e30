"""A training run as the window and the commands ask for it. Importing this loads no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cner_desktop.formats import Report, read_documents
from cner_desktop.jobs.comparison import Comparison
from cner_desktop.project.corpus.split import Split
from cner_model import Document
from cner_model.description import read_description
from cner_model.settings import NetworkSettings, TrainingSettings
from cner_model.training.corpus import Corpus
from cner_model.training.presets import fine_tuning
from cner_resources import bundled_model, fictional_notes, is_validation_note

WORK = "cner_desktop.jobs.training_work:work"
_FEW_NOTES = 5


@dataclass(frozen=True, kw_only=True)
class TrainingRequest:
    split: Split
    out: Path
    # A model folder to fine-tune, or the settings of a new network.
    start: Path | NetworkSettings
    settings: TrainingSettings
    # The model to beat on the held-out notes.
    rival: Path | None = None
    # Today's names for labels that older models know by others.
    renamed: Mapping[str, str] = field(default_factory=dict)
    device: str = "auto"
    name: str | None = None
    # With several, a model is trained for each, and they vote.
    seeds: Sequence[int] = ()


@dataclass(frozen=True)
class TrainingResult:
    folder: Path
    comparison: Comparison | None


def fine_tuning_settings(start: Path, corpus: Corpus) -> TrainingSettings:
    """Our fictional notes are replayed only to the bundled model and its descendants."""
    parent = read_description(start)
    is_general = parent.id == read_description(bundled_model()).id or bool(
        parent.training.get("settings", {}).get("replay")
    )
    return fine_tuning(corpus.words, replay=is_general)


def cautions(corpus: Corpus) -> list[str]:
    """What the user should know before a run."""
    said = []
    if (notes := len(corpus.documents)) < _FEW_NOTES:
        said.append(
            f"There {'is only one note' if notes == 1 else f'are only {notes} notes'} to learn "
            "from, so expect little. Ten or more finished notes make a difference."
        )
    if corpus.overlaps:
        said.append(f"Spans left out, as a longer one overlaps them: {corpus.overlaps:,}.")
    return said


def replay_notes(renamed: Mapping[str, str]) -> Sequence[Document]:
    """The bundled model's own fictional training notes, which say nothing of other labels."""
    notes = [
        note.relabelled(renamed)
        for path in fictional_notes()
        for position, note in enumerate(read_documents([path], Report()))
        if not is_validation_note(position)
    ]
    return Corpus.of(notes).documents
