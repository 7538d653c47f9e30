"""A convolution over each word's spelling, learnt from nothing."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from torch import Tensor, nn

from cner_model.embedders.base import Embedder
from cner_model.embedders.features import Spellings
from cner_model.settings import PositiveCount, Settings, checked


class CharacterOptions(Settings, frozen=True, kw_only=True):
    character_width: PositiveCount = 25
    width: PositiveCount = 50


class CharacterEmbedder(Embedder):
    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__()
        chosen = checked(options, CharacterOptions)
        self.featuriser = Spellings()
        self.width = chosen.width
        self.table = nn.Embedding(Spellings.VALUES, chosen.character_width)
        self.convolution = nn.Conv1d(chosen.character_width, chosen.width, kernel_size=3)

    @classmethod
    def create(cls, options: Mapping[str, Any], vocabulary: Counter[str]) -> Self:
        return cls(options)

    @classmethod
    def restore(cls, options: Mapping[str, Any], folder: Path) -> Self:
        return cls(options)

    def forward(self, batch: Mapping[str, Tensor]) -> Tensor:
        passages, tokens, _ = batch["spellings"].shape
        # (passages * tokens, character width, slots)
        letters = self.table(batch["spellings"].flatten(0, 1)).transpose(1, 2)
        features: Tensor = self.convolution(letters).amax(2).tanh()
        return features.view(passages, tokens, self.width)
