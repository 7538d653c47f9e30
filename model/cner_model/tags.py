"""Tag schemes: how labelled runs of tokens become one tag a token, and back."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cner_model.settings import SchemeName

OUTSIDE = 0
# The score of what cannot happen. Finite, so that sums stay numbers, and within half precision.
IMPOSSIBLE = -10_000.0


class Chunk(NamedTuple):
    """A labelled run of tokens, `stop` excluded."""

    start: int
    stop: int
    label: str


class TagScheme:
    """Tag 0 is O, then come each label's tags in turn, so a new label only adds tags."""

    def __init__(self, name: SchemeName, labels: Sequence[str]) -> None:
        self.name = name
        self.labels = tuple(labels)
        prefixes = "BIES" if name == "bieos" else "BI"
        self.tags = [("O", "")] + [(prefix, label) for label in labels for prefix in prefixes]
        self._index = {tag: index for index, tag in enumerate(self.tags)}
        # Shape (tags,): whether the tag carries on a chunk, and whether it needs carrying on.
        self.continues = np.array([prefix in "IE" for prefix, _ in self.tags])
        self.unclosed = np.array([name == "bieos" and prefix in "BI" for prefix, _ in self.tags])

    def __len__(self) -> int:
        return len(self.tags)

    def encode(self, chunks: Iterable[Chunk], length: int) -> list[int]:
        tags = [OUTSIDE] * length
        for start, stop, label in chunks:
            prefixes = ["B"] + ["I"] * (stop - start - 1)
            if self.name == "bieos":
                prefixes[-1] = "E" if stop - start > 1 else "S"
            tags[start:stop] = [self._index[prefix, label] for prefix in prefixes]
        return tags

    def decode(self, tags: Iterable[int]) -> list[Chunk]:
        """The chunks of a legal sequence."""
        chunks: list[Chunk] = []
        for position, tag in enumerate(tags):
            prefix, label = self.tags[tag]
            if prefix in "BS":
                chunks.append(Chunk(position, position + 1, label))
            elif prefix in "IE":
                chunks[-1] = Chunk(chunks[-1].start, position + 1, label)
        return chunks

    def legal_transitions(self) -> NDArray[np.bool_]:
        """Shape (from tag, to tag)."""
        labels = np.array([label for _, label in self.tags])
        is_open = np.array([prefix in "BI" for prefix, _ in self.tags])
        carries_on = is_open[:, None] & (labels[:, None] == labels[None, :])
        return np.where(self.continues[None, :], carries_on, ~self.unclosed[:, None])
