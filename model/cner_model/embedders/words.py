"""A vector a word: random, or from a GloVe or Word2vec file, with its neighbours' if wanted."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import torch
from torch import Tensor, nn

from cner_model.embedders.base import Embedder
from cner_model.embedders.features import WordIds
from cner_model.embedders.vector_files import read_vectors
from cner_model.settings import Count, PositiveCount, Settings, checked


class WordOptions(Settings, frozen=True, kw_only=True):
    # With no file, the vectors start at random.
    source: str = ""
    # Of random vectors. A file has its own.
    width: PositiveCount = 100
    window: Literal[1, 3, 5] = 1
    frozen: bool = False
    # How many of a file's commonest words are kept, for notes with words that training lacked.
    commonest: Count = 200_000


class WordEmbedder(Embedder):
    rare: Tensor

    def __init__(self, options: Mapping[str, Any], words: WordIds) -> None:
        super().__init__()
        chosen = checked(options, WordOptions)
        self.featuriser, self.window = words, chosen.window
        self.width = words.width * chosen.window
        # Two tables, so that a step of training does not touch a file's many unseen words.
        self.seen = nn.Embedding(words.seen, words.width, padding_idx=WordIds.PADDING)
        self.seen.requires_grad_(not chosen.frozen)
        self.unseen = nn.Embedding(1 + len(words.words) - words.seen, words.width, padding_idx=0)
        self.unseen.requires_grad_(False)
        self.register_buffer("rare", torch.zeros(len(words.words), dtype=torch.bool))

    @classmethod
    def create(cls, options: Mapping[str, Any], vocabulary: Counter[str]) -> Self:
        chosen, vectors = checked(options, WordOptions), {}
        if chosen.source:
            wanted = {form for word in vocabulary for form in WordIds.forms(word)}
            vectors = read_vectors(Path(chosen.source), wanted, chosen.commonest)
        counts: Counter[str] = Counter()
        for word, count in vocabulary.items():
            forms = WordIds.forms(word)
            counts[next((form for form in forms if form in vectors), forms[-1])] += count
        seen = [*WordIds.RESERVED, *sorted(counts)]
        width = len(next(iter(vectors.values()))) if vectors else chosen.width
        words = WordIds(
            [*seen, *(word for word in vectors if word not in counts)], len(seen), width
        )
        made = cls(options, words)
        with torch.no_grad():
            # As large as the file's values, or else as in Chalapathy's paper.
            reach = 3**0.5 * float(np.std([*vectors.values()][:10_000])) if vectors else 1.0
            made.seen.weight[1:].uniform_(-reach, reach)
            for number, word in enumerate(words.words):
                if word in vectors:
                    is_seen = number < len(seen)
                    table, row = (
                        (made.seen, number) if is_seen else (made.unseen, number - len(seen) + 1)
                    )
                    table.weight[row] = torch.from_numpy(vectors[word])
        made.rare[: len(seen)] = torch.tensor([counts[word] == 1 for word in seen])
        return made

    @classmethod
    def restore(cls, options: Mapping[str, Any], folder: Path) -> Self:
        return cls(options, WordIds.load(folder))

    def forward(self, batch: Mapping[str, Tensor]) -> Tensor:
        ids, seen = batch["words"], self.seen.num_embeddings  # (passages, tokens)
        if self.training:
            # Words seen once stand in for unknown ones half of the time, which teaches that vector.
            hidden = self.rare[ids] & (torch.rand(ids.shape, device=ids.device) < 0.5)
            ids = ids.masked_fill(hidden, WordIds.UNKNOWN)
        reach, tokens = self.window // 2, ids.shape[1]
        ids = nn.functional.pad(ids, (reach, reach))
        vectors = self.seen(ids * (ids < seen)) + self.unseen((ids - seen + 1).clamp(min=0))
        return torch.cat([vectors[:, start : start + tokens] for start in range(self.window)], -1)
