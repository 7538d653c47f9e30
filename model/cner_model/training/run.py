"""From notes and settings to a whole model folder."""

import hashlib
import math
import shutil
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import metadata
from pathlib import Path

import msgspec
import torch
from msgspec.structs import replace

from cner_model.annotations.documents import Document
from cner_model.annotations.schemes import Scheme
from cner_model.annotations.scoring import score_documents
from cner_model.description import Calibration, Description, read_description
from cner_model.embedders.registry import embedder_class
from cner_model.errors import SettingsError, TrainingError
from cner_model.network.network import Network
from cner_model.network.storage import load_network, save_network
from cner_model.runtime.eager import EagerEngine, failures_of, torch_device
from cner_model.runtime.predictor import Predictor
from cner_model.settings import NetworkSettings, TrainingSettings
from cner_model.training.augmentation import Augmentation
from cner_model.training.corpus import Corpus
from cner_model.training.events import EpochEnd, Listener, Stage, StepEnd
from cner_model.training.loop import Trainer
from cner_model.training.stopping import split_sentences
from cner_model.training.workspace import workspace

# An epoch shorter than this is cheaper to run again than to save.
_WORTH_SAVING_SECONDS = 20.0
# Fitted by cross-validation, on fine-tuning the bundled model with 2, 10 and 25 notes.
_FINE_TUNED = Calibration(intercept=-0.5, least_score=0.4)


@dataclass(frozen=True, kw_only=True)
class Run:
    corpus: Corpus
    # A model folder to fine-tune, or the settings of a new network.
    start: Path | NetworkSettings
    settings: TrainingSettings
    validation: Sequence[Document] = ()
    # General notes, mixed in so that a small corpus does not wipe out what the model knows.
    replayed: Sequence[Document] = ()
    # The corpus's names for labels that the starting model knows by others.
    renamed: Mapping[str, str] = field(default_factory=dict)
    augment: Augmentation | None = None
    # Gives notes for one epoch alone, by its number from 0.
    extra: Callable[[int], Sequence[Document]] | None = None
    device: str = "auto"
    name: str | None = None


def train(run: Run, out: Path, listen: Listener = lambda event: None) -> Description:
    """Makes `out`, which must not exist, whole or not at all.

    If a run is stopped, the same call goes on from its last saved epoch.
    """
    device = torch_device(run.device)
    if run.settings.discovery_epochs >= run.settings.epochs:
        raise SettingsError("discovery_epochs must be fewer than epochs.")
    listen(Stage("Loading the model"))
    torch.manual_seed(run.settings.seed)
    network, description = starting_point(run, run.name or out.name)
    learnt, aside = split_sentences(
        run.corpus.documents, network.settings, run.settings.validation_share
    )
    with failures_of(device):
        network.to(device)
    trainer = Trainer(
        network,
        run.settings,
        learnt,
        replayed=run.replayed,
        augment=run.augment,
        extra=run.extra,
    )
    scratch = workspace(out)
    scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    state = scratch / f"{fingerprint(run)}.state"
    if state.exists():
        trainer.load_state(state)
        listen(Stage(f"Going on from epoch {trainer.epochs_done}"))
    else:
        listen(Stage("Training"))
    with failures_of(device):
        _run_epochs(run, trainer, description, aside, state, listen)
    if (best := trainer.best).weights:
        network.load_state_dict(best.weights, strict=False)
        record = {"best_epoch": best.epoch, "validation_f1": best.f1}
        description = replace(description, training=description.training | record)

    listen(Stage("Saving the model"))
    staged = scratch / "model"
    shutil.rmtree(staged, ignore_errors=True)
    staged.mkdir(mode=0o700)
    description = save_network(network, description, staged)
    staged.rename(out)
    shutil.rmtree(scratch)
    return description


def _run_epochs(
    run: Run,
    trainer: Trainer,
    description: Description,
    aside: Sequence[Document],
    state: Path,
    listen: Listener,
) -> None:
    """`aside` chooses the epoch. The run's own validation notes are only reported on."""
    epochs, f1_on = run.settings.epochs, partial(validate, trainer.network, description)
    listen(EpochEnd(trainer.epochs_done, epochs, f1_on(run.validation)))
    began = saved = time.monotonic()
    done_before = trainer.epochs_done / epochs
    while not trainer.is_over:
        for step in trainer.epoch():
            if not math.isfinite(step.loss):
                raise TrainingError("The loss is no longer a number. Lower the learning rate.")
            pace = (time.monotonic() - began) / (step.done - done_before)
            listen(StepEnd(step.done, step.loss, pace * (1 - step.done)))
        if (f1 := f1_on(aside)) is not None:
            trainer.best.consider(trainer.network, trainer.epochs_done, f1)
        if time.monotonic() - saved >= _WORTH_SAVING_SECONDS:
            trainer.save_state(state)
            saved = time.monotonic()
        listen(
            EpochEnd(trainer.epochs_done, epochs, f1_on(run.validation) if run.validation else f1)
        )


def validate(network: Network, description: Description, notes: Sequence[Document]) -> float | None:
    """Exact F1, if there are any notes."""
    if not notes:
        return None
    found = Predictor(description, EagerEngine(network))([note.text for note in notes])
    return score_documents(notes, [each.entities for each in found]).micro.f1


def starting_point(run: Run, name: str) -> tuple[Network, Description]:
    corpus = run.corpus
    record = {
        "settings": msgspec.to_builtins(run.settings),
        "data": corpus.counts(),
        "libraries": {each: metadata.version(each) for each in ("torch", "transformers")},
    }
    taught = Scheme(
        corpus.scheme.labels,
        corpus.scheme.attributes if run.settings.attribute_weight else (),
        corpus.scheme.relations if run.settings.relation_weight else (),
    )
    if isinstance(run.start, Path):
        parent = read_description(run.start)
        network = load_network(run.start)
        # Training starts from honest probabilities, not from the parent's overconfidence.
        network.soften(parent.calibration.temperature)
        network.rename_labels(run.renamed)
        network.extend(taught)
    else:
        parent = None
        vocabulary = Counter(
            word for note in corpus.documents for word in run.start.segment(note.text)[0].words
        )
        embedders = [
            embedder_class(kind).create(options, vocabulary)
            for kind, options in run.start.embedders.items()
        ]
        network = Network(run.start, embedders, taught)
    return network, Description(
        name=name,
        parent=parent.id if parent else None,
        scheme=network.scheme,
        usual_scheme=_usual_scheme(parent, run.renamed, taught) if parent else None,
        network=network.settings,
        calibration=_calibration_after(parent, network.scheme) if parent else Calibration(),
        training=record,
    )


def _usual_scheme(parent: Description, renamed: Mapping[str, str], taught: Scheme) -> Scheme | None:
    """What the parent kept back stays so, unless the corpus has it."""
    return parent.usual_scheme and parent.usual_scheme.relabelled(renamed).widened(taught)


def _calibration_after(parent: Description, scheme: Scheme) -> Calibration:
    """Fine-tuning moves the spans' scores, so the parent's own numbers no longer fit them."""
    if parent.calibration == Calibration():
        return parent.calibration
    # A new label starts unsure of itself, and its first suggestions should be seen.
    is_new = len(scheme.labels) > len(parent.scheme.labels) or not parent.calibration.least_score
    return replace(
        _FINE_TUNED,
        least_score=0.0 if is_new else _FINE_TUNED.least_score,
        line_slope=parent.calibration.line_slope,
        attributes=parent.calibration.attributes,
        relations=parent.calibration.relations,
    )


def fingerprint(*runs: Run) -> str:
    """What was saved on the way serves only the very same runs."""
    digest = hashlib.sha256()
    for run in runs:
        start = read_description(run.start).id if isinstance(run.start, Path) else run.start
        digest.update(
            msgspec.json.encode([start, run.settings, run.corpus.scheme, dict(run.renamed)])
        )
        for note in run.corpus.documents:
            digest.update(
                ascii(
                    (note.text, note.entities, note.relations, [*map(sorted, note.known or ())])
                ).encode()
            )
    return digest.hexdigest()[:16]
