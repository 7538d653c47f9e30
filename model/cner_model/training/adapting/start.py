"""The network that a run starts from, with a head for all that its corpus teaches."""

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import torch

from cner_model.annotations.documents import Document
from cner_model.description import Calibration, Description, read_description
from cner_model.embedders.registry import embedder_class
from cner_model.errors import SettingsError
from cner_model.heads import TAGS
from cner_model.network.growth import grown, soften
from cner_model.network.network import Network
from cner_model.network.storage import load_network
from cner_model.runtime.eager import failures_of, suggested, torch_device
from cner_model.settings import NetworkSettings
from cner_model.training.adapting.calibration import calibration_after
from cner_model.training.adapting.lesson import WORDS_ADAPTED, Lesson, relabelled, words_adapted
from cner_model.training.adapting.trial import GENTLEST, followed_badly, trial
from cner_model.training.events import Listener, Stage
from cner_model.training.job import Run

# Passages from which an adapter takes the scale of what it reads.
_SAMPLED = 64


class Start(NamedTuple):
    network: Network
    description: Description
    # For each of the adapter's heads that learns, its share of the adapter's learning rate.
    paces: Mapping[str, float]
    # Those that have something to teach.
    notes: Sequence[Document]


def starting_point(
    run: Run, name: str, listen: Listener = lambda event: None, *, loaded: Network | None = None
) -> Start:
    """`loaded` is the parent's network, for a caller that starts from it again and again."""
    device, settings = torch_device(run.device), run.settings
    if settings.discovery_epochs >= settings.epochs:
        raise SettingsError("discovery_epochs must be fewer than epochs.")
    if settings.is_adapter_only and not (
        settings.adapter_learning_rate and isinstance(run.start, Path)
    ):
        raise SettingsError("With learning_rate at 0, nothing would be learnt.")
    listen(Stage("Loading the model"))
    torch.manual_seed(settings.seed)
    record: dict[str, Any] = {
        "settings": msgspec.to_builtins(settings),
        "data": run.corpus.counts(),
        "libraries": {each: metadata.version(each) for each in ("torch", "transformers")},
    }
    with failures_of(device):
        if isinstance(run.start, Path):
            parent = relabelled(read_description(run.start), run.renamed)
            network = (loaded or load_network(run.start)).to(device)
            return _from_parent(run, network, parent, name, record, listen)
        lesson = Lesson.of(run.corpus, settings)
        network = _new_network(run.start, run.corpus.documents, lesson).to(device)
        _standardise(network, run.corpus.documents)
    description = Description(
        name=name,
        scheme=lesson.scheme,
        network=network.settings,
        adapted=lesson.heads.if_changed(),
        calibration=calibration_after(Calibration(), lesson, has_moved=False),
        training=record,
    )
    return Start(network, description, dict.fromkeys(lesson.fresh, 1.0), run.corpus.documents)


def _new_network(settings: NetworkSettings, notes: Sequence[Document], lesson: Lesson) -> Network:
    vocabulary = Counter(word for note in notes for word in settings.segment(note.text)[0].words)
    embedders = [
        embedder_class(kind).create(options, vocabulary)
        for kind, options in settings.embedders.items()
    ]
    return Network(settings, embedders, lesson.scheme, lesson.heads)


def _from_parent(
    run: Run,
    network: Network,
    parent: Description,
    name: str,
    record: dict[str, Any],
    listen: Listener,
) -> Start:
    lesson, notes = Lesson.of(run.corpus, run.settings, parent), run.corpus.documents
    record[WORDS_ADAPTED] = max(run.corpus.words, words_adapted(parent))
    is_frozen = network.is_frozen = run.settings.is_adapter_only
    if is_frozen and network.remembered is None and not run.is_varied:
        network.remembered = {}
    found = []
    if is_frozen and lesson.familiar:
        listen(Stage("Trying what the model knows on your notes"))
        found = suggested(grown(network, parent.scheme, parent.heads), parent, notes, run.renamed)
        own = [
            each for each in parent.heads.layered_labels[TAGS] if each in run.corpus.known.labels
        ]
        if followed_badly(notes, found, own):
            lesson = Lesson.of(run.corpus, run.settings, parent, retired=own)
            record["retired"] = own

    def taught(learning: frozenset[str]) -> tuple[Network, Description]:
        heads = lesson.heads_for(learning)
        new, has_moved = grown(network, lesson.scheme, heads), TAGS in learning or not is_frozen
        if network.adapter is None:
            _standardise(new, notes)
        if has_moved:
            # Training starts from honest probabilities, not from the parent's overconfidence.
            soften(new, parent.calibration.temperature)
        return new, Description(
            name=name,
            parent=parent.id,
            scheme=lesson.scheme,
            usual_scheme=lesson.usual_scheme,
            network=new.settings,
            adapted=heads.if_changed(),
            calibration=calibration_after(parent.calibration, lesson, has_moved=has_moved),
            training=record,
        )

    paces = dict.fromkeys(lesson.fresh, 1.0) | dict.fromkeys(lesson.stretched, GENTLEST)
    # With labels learnt anew, a trial would have none of their spans to judge values by.
    if is_frozen and lesson.familiar and "retired" not in record:
        pace, record["trial"] = trial(run, lesson, found, taught)
        paces |= dict.fromkeys(lesson.familiar if pace else (), pace)
    else:
        paces |= dict.fromkeys(lesson.familiar, GENTLEST)
    useful = [note for note in notes if not is_frozen or lesson.is_taught_by(note, paces)]
    return Start(*taught(frozenset(paces)), paces, useful)


def _standardise(network: Network, notes: Sequence[Document]) -> None:
    if network.adapter is None:
        return
    segmented = (
        network.settings.segment(note.text) for note in notes[:: len(notes) // _SAMPLED + 1]
    )
    passages = [tokens[part][:256] for tokens, parts in segmented for part in parts]
    network.eval()
    with torch.no_grad():
        sample = passages[:: len(passages) // _SAMPLED + 1]
        views = [network.view(network.batch([each]))[0] for each in sample]
        network.adapter.standardise_by(torch.cat(views))
