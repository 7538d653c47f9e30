"""From texts to entities, through one engine."""

import math
from collections.abc import Sequence

import numpy as np

from cner_model.annotations.entities import Entity
from cner_model.description import Description
from cner_model.embedders.features import Floats
from cner_model.runtime.decoding import Decoder
from cner_model.runtime.engine import Engine, like_lengths, read
from cner_model.text.segmentation import Gap, Identity, Tokens
from cner_model.text.tag_encoding import IMPOSSIBLE, TagEncoding

# In tokens, for a CPU. A GPU needs more to keep it busy.
_DECODED_TOGETHER = 16_384


class Predictor:
    def __init__(self, description: Description, engine: Engine) -> None:
        self._description = description
        self._engine = engine
        self._model_id = str(description.id)
        self._encoding = TagEncoding(
            description.network.tag_encoding, description.scheme.label_names
        )
        self._decoder = Decoder(
            self._encoding, engine.crf_weights, description.calibration, engine.decoding_device
        )
        self._together = _DECODED_TOGETHER * (1 if engine.decoding_device is None else 8)

    def __call__(self, texts: Sequence[str]) -> list[list[Entity]]:
        # A batch's shape changes how its sums are rounded, so no batch may hold two notes.
        apart = [texts] if self._engine.batch_tokens == 1 else [[text] for text in texts]
        distinct: list[Tokens] = []
        scores: list[list[Floats]] = []
        placed: list[list[tuple[Tokens, int]]] = []
        for group in apart:
            # Templates and copied-forward text repeat whole passages; each is read once.
            numbers: dict[Identity, int] = {}
            for text in group:
                tokens, parts = self._description.network.segment(text)
                placed.append([])
                for part in parts:
                    passage = tokens[part]
                    number = numbers.setdefault(passage.identity, len(distinct))
                    if number == len(distinct):
                        distinct.append(passage)
                    placed[-1].append((passage, number))
            scores += read(self._engine, distinct[len(scores) :])
        found = self._entities_in(distinct, scores)
        return [
            [
                entity.moved(passage.starts[entity.start], passage.ends[entity.end - 1])
                for passage, number in passages
                for entity in found[number]
            ]
            for passages in placed
        ]

    def _entities_in(
        self, passages: Sequence[Tokens], scores: Sequence[Sequence[Floats]]
    ) -> dict[int, list[Entity]]:
        """Each passage's, counted in tokens."""
        for passage, (emissions, *_) in zip(passages, scores, strict=True):
            line_starts = np.flatnonzero(np.array(passage.gaps) == Gap.LINE)
            emissions[line_starts[:, None], self._encoding.continues] = IMPOSSIBLE
        least = self._description.calibration.least_score
        found: dict[int, list[Entity]] = {}
        for group in like_lengths([len(passage) for passage in passages], self._together):
            decoded = self._decoder.decode([scores[index][0] for index in group])
            for index, entities in zip(group, decoded, strict=True):
                found[index] = [
                    self._described(each, scores[index][1:])
                    for each in entities
                    if (each.score or 0) >= least
                ]
        return found

    def _described(self, entity: Entity, heads: Sequence[Floats]) -> Entity:
        """With the likeliest value of each attribute that its label takes."""
        values, chances = {}, {}
        for attribute, head in zip(self._description.scheme.attributes, heads, strict=True):
            if entity.label in attribute.labels:
                totals = head[entity.start : entity.end].sum(0).tolist()  # (values,)
                best, tokens = max(totals), entity.end - entity.start
                values[attribute.name] = attribute.values[totals.index(best)]
                # The softmax of the tokens' mean scores.
                odds = sum(math.exp((total - best) / tokens) for total in totals)
                chances[attribute.name] = round(1 / odds, 4)
        score = round(entity.score or 0, 4)
        return entity._replace(attributes=values, model=self._model_id, score=score, scores=chances)
