"""From texts to spans, through one engine."""

from collections.abc import Sequence

import numpy as np

from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.entities import ASSERTION, Entity, with_value
from cner_model.decoding import Decoder, Floats
from cner_model.description import Description
from cner_model.runtime.engine import Engine, like_lengths, read
from cner_model.tags import IMPOSSIBLE, TagScheme
from cner_model.text.segmentation import Gap, Identity, Tokens

# In tokens, for a CPU. A GPU needs more to keep it busy.
_DECODED_TOGETHER = 16_384


class Spotter:
    def __init__(self, description: Description, engine: Engine) -> None:
        self._description = description
        self._engine = engine
        self._scheme = TagScheme(description.network.scheme, description.labels)
        self._decoder = Decoder(
            self._scheme, engine.crf_weights, description.calibration, engine.decoding_device
        )
        self._together = _DECODED_TOGETHER * (1 if engine.decoding_device is None else 8)

    def __call__(self, texts: Sequence[str]) -> list[list[Entity]]:
        # A batch's shape changes how its sums are rounded, so no batch may hold two notes.
        apart = [texts] if self._engine.batch_tokens == 1 else [[text] for text in texts]
        distinct: list[Tokens] = []
        scores: list[tuple[Floats, Floats]] = []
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
        found = self._token_spans(distinct, scores)
        return [
            [
                span.moved(passage.starts[span.start], passage.ends[span.end - 1])
                for passage, number in passages
                for span in found[number]
            ]
            for passages in placed
        ]

    def _token_spans(
        self, passages: Sequence[Tokens], scores: Sequence[tuple[Floats, Floats]]
    ) -> dict[int, list[Entity]]:
        """Each passage's spans, counted in tokens."""
        for passage, (emissions, _) in zip(passages, scores, strict=True):
            line_starts = np.flatnonzero(np.array(passage.gaps) == Gap.LINE)
            emissions[line_starts[:, None], self._scheme.continues] = IMPOSSIBLE
        found: dict[int, list[Entity]] = {}
        for group in like_lengths([len(passage) for passage in passages], self._together):
            decoded = self._decoder.decode([scores[index][0] for index in group])
            for index, chunks in zip(group, decoded, strict=True):
                found[index] = []
                for (start, stop, label), score in chunks:
                    if score < self._description.calibration.least_score:
                        continue
                    assertion = None
                    if label in self._description.asserted_labels:
                        assertion = ASSERTIONS[scores[index][1][start:stop].sum(0).argmax()]
                    found[index].append(
                        Entity(
                            start,
                            stop,
                            label,
                            with_value({}, ASSERTION, assertion),
                            model=str(self._description.id),
                            score=round(score, 4),
                        )
                    )
        return found
