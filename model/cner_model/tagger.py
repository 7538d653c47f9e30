"""The library's way in: load a model folder and tag texts."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Self

from cner_model.annotations.entities import Entity, Span
from cner_model.description import Description, read_description
from cner_model.runtime.devices import tagging_device
from cner_model.runtime.engine import Engine
from cner_model.runtime.spotter import Spotter
from cner_model.runtime.voting import Spotting, voting

# In characters. The passages of a block's notes are decoded together.
_CPU_BLOCK = 150_000
_GPU_BLOCK = 3_000_000


class Tagger:
    def __init__(self, folder: Path, *, device: str = "auto", threads: int | None = None) -> None:
        self.folder = folder
        self.description: Description = read_description(folder)
        self.device = tagging_device(device)
        self._threads = threads
        self._spot = self._spotter(folder, self.description, self.device)

    @classmethod
    def load(
        cls, folder: str | PathLike[str], *, device: str = "auto", threads: int | None = None
    ) -> Self:
        """With "auto", it runs on CUDA if there is any, and otherwise on the CPU."""
        return cls(Path(folder), device=device, threads=threads)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.description.labels

    def tag(self, texts: Iterable[str]) -> Iterator[list[Span]]:
        """Each text's spans, in order. Texts are read a block at a time, so memory stays level."""
        if isinstance(texts, str):
            raise TypeError("tag() takes several texts. For one, call tag([text]).")
        return ([each.as_span() for each in found] for found in self.find(texts))

    def find(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        for block in blocks_of(texts, _CPU_BLOCK if self.device == "cpu" else _GPU_BLOCK):
            yield from self._spot(block)

    def _spotter(self, folder: Path, description: Description, device: str) -> Spotting:
        if description.members:
            members = (
                (each, read_description(each)) for each in description.member_folders(folder)
            )
            return voting(description, [self._spotter(*member, device) for member in members])
        return Spotter(description, self._engine(folder, description, device))

    def _engine(self, folder: Path, description: Description, device: str) -> Engine:
        if device == "cpu" and description.has_graph:
            from cner_model.runtime.graph import GraphEngine

            return GraphEngine(folder, description, threads=self._threads)
        from cner_model.network.storage import load_network
        from cner_model.runtime.eager import EagerEngine, failures_of, torch_device

        target = torch_device(device)
        with failures_of(target):
            return EagerEngine(load_network(folder).to(target))


def blocks_of(texts: Iterable[str], characters: int = _CPU_BLOCK) -> Iterator[list[str]]:
    remaining = iter(texts)
    while block := _take(remaining, characters):
        yield block


def _take(texts: Iterator[str], characters: int) -> list[str]:
    taken = []
    for text in texts:
        taken.append(text)
        characters -= len(text) + 1
        if characters <= 0:
            break
    return taken
