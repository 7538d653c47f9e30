"""Early stopping: the sentences that decide it, and the best weights so far."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

import torch

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity
from cner_model.errors import TrainingError
from cner_model.settings import NetworkSettings


def split_sentences(
    documents: Sequence[Document], settings: NetworkSettings, share: float
) -> tuple[Sequence[Document], Sequence[Document]]:
    """To train on, and to stop by. The same for every seed, so that their scores compare."""
    if not share:
        return documents, ()
    passages = [part for document in documents for part in _passages(document, settings)]
    if len(passages) < 2:
        raise TrainingError("There is too little text to keep some aside for early stopping.")
    Random(0).shuffle(passages)
    kept_aside = min(max(round(share * len(passages)), 1), len(passages) - 1)
    return passages[kept_aside:], passages[:kept_aside]


def _passages(document: Document, settings: NetworkSettings) -> Iterator[Document]:
    tokens, parts = settings.segment(document.text)
    start, waiting = 0, sorted(document.entities or (), key=lambda span: -span.start)
    spans = []
    for end in (tokens.ends[part.stop - 1] for part in parts):
        while waiting and waiting[-1].start < end:
            spans.append(waiting.pop())
        if all(span.end <= end for span in spans):
            part = replace(document, text=document.text[start:end], entities=tuple(spans))
            yield part.mapped(partial(_shifted, by=-start))
            start, spans = end, []


def _shifted(entity: Entity, by: int) -> Entity:
    return entity.moved(entity.start + by, entity.end + by)


@dataclass
class Best:
    f1: float = -1.0
    epoch: int = 0
    # Only those that training changes.
    weights: dict[str, torch.Tensor] = field(default_factory=dict)

    def consider(self, network: torch.nn.Module, epoch: int, f1: float) -> None:
        # While nothing is found yet, there is nothing to be patient about.
        if f1 > self.f1 or not self.f1:
            self.f1, self.epoch = f1, epoch
            tuned = (
                (name, each) for name, each in network.named_parameters() if each.requires_grad
            )
            self.weights = {name: each.detach().clone() for name, each in tuned}
