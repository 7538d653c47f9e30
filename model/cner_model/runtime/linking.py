"""The relations among a note's entities."""

from collections.abc import Mapping, Sequence

import numpy as np

from cner_model.annotations.entities import Entity
from cner_model.description import Curve
from cner_model.embedders.features import Floats
from cner_model.heads import END_WIDTH, Linking
from cner_model.runtime.decoding import calibrated, softmax
from cner_model.runtime.engine import LINKING_LAYERS
from cner_model.text.pairs import candidates
from cner_model.text.segmentation import Tokens
from cner_model.text.tag_encoding import IMPOSSIBLE

# The type, the numbers of the source and of the target, and the score.
Link = tuple[str, int, int, float]


class Linker:
    def __init__(
        self, head: str, linking: Linking, weights: Mapping[str, Floats], curve: Curve
    ) -> None:
        self._linking, self._curve = linking, curve
        self._features, self._types, self._bias = (
            weights[LINKING_LAYERS[head] + name].astype(np.float32)
            for name in ("features.weight", "types.weight", "types.bias")
        )

    def __call__(self, entities: Sequence[Entity], vectors: Floats, tokens: Tokens) -> list[Link]:
        """A score is the chance that both ends and the type are right.

        The entities are counted in tokens, and `vectors` is (entities, 2 * end width).
        """
        ends, features, permitted = candidates(entities, tokens, self._linking)
        hidden = vectors[ends[:, 0], :END_WIDTH] + vectors[ends[:, 1], END_WIDTH:]
        for rows in features.T:
            hidden += self._features[rows]
        scores = hidden.clip(0) @ self._types.T + self._bias  # (pairs, 1 + types)
        chances = softmax(np.where(permitted, scores, IMPOSSIBLE), self._curve)
        best = chances.argmax(1)
        both_right = np.array([each.score for each in entities])[ends].prod(1)
        right = calibrated(chances.max(1) * both_right, self._curve)
        kept = zip(*(each[best > 0].tolist() for each in (best, ends, right)), strict=True)
        return [
            (self._linking.types[kind - 1].name, source, target, round(score, 4))
            for kind, (source, target), score in kept
        ]
