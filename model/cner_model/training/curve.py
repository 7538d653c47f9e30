"""Scores after fine-tuning on more and more of the same notes. No model is kept."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cner_model.annotations.scoring import Score, exact
from cner_model.description import read_description
from cner_model.network.storage import load_network
from cner_model.runtime.eager import failures_of, suggested, torch_device
from cner_model.training.adapting.lesson import relabelled
from cner_model.training.adapting.start import starting_point
from cner_model.training.corpus import Corpus
from cner_model.training.events import Listener
from cner_model.training.job import Run
from cner_model.training.run import teach


def scores_by_size(
    run: Run, parent: Path, sizes: Sequence[int], listen: Listener
) -> Iterator[list[Score]]:
    """For each number of the run's first notes, the exact score of each of its validation notes.

    The run must train an adapter alone, so that one reading of the notes serves every size.
    """
    device = torch_device(run.device)
    with failures_of(device):
        loaded = load_network(parent).to(device)
    loaded.is_frozen, loaded.remembered = True, {}
    for size in sizes:
        notes = run.corpus.documents[:size]
        network, description = loaded, relabelled(read_description(parent), run.renamed)
        if any(note.entities for note in notes):
            part = replace(run, corpus=Corpus.of(notes), validation=())
            start = starting_point(part, "", loaded=loaded)
            network, description = start.network, teach(part, start, listen)
        found = suggested(network, description, run.validation, run.renamed)
        yield [
            exact(note.entities or (), note.judged(each.entities or ()))
            for note, each in zip(run.validation, found, strict=True)
        ]
