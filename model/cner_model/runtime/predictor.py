"""From texts to entities and relations, through one engine."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from cner_model.annotations.entities import Entity, Relation
from cner_model.annotations.schemes import Known
from cner_model.description import UNSET, Curve, Description
from cner_model.embedders.features import Floats
from cner_model.heads import ADDED_RELATIONS, RELATIONS, TAGS, Heads, attribute_head
from cner_model.runtime.decoding import Decoder, calibrated, softmax
from cner_model.runtime.engine import Engine, Scores, like_lengths, read
from cner_model.runtime.likeliest import LikeliestSpans
from cner_model.runtime.linking import Linker
from cner_model.text.brackets import with_whole_brackets
from cner_model.text.segmentation import Gap, Identity, Tokens
from cner_model.text.tag_encoding import IMPOSSIBLE, encodings_of

# In tokens, for a CPU. A GPU needs more to keep it busy.
_DECODED_TOGETHER = 8_192
_USUAL_PASSAGE = 80
# With more tags than this, fewer tokens are decoded together.
_USUAL_TAGS = 200


class Found(NamedTuple):
    entities: tuple[Entity, ...]
    relations: tuple[Relation, ...] = ()


class _Read(NamedTuple):
    """Of one passage."""

    # Counted in tokens.
    entities: list[Entity]
    # For each, whether the network's own head found it.
    is_own: list[bool]
    # By head, the mean over each entity's tokens: (entities, the head's width).
    means: Scores


class Predictor:
    def __init__(self, description: Description, engine: Engine) -> None:
        self._description = description
        self._engine = engine
        self._model_id = str(description.id)
        heads, calibration = description.heads, description.calibration
        self._heads = heads
        self._encodings = encodings_of(heads, description.network.tag_encoding)
        self._decoders = {
            head: Decoder(encoding, engine.weights, calibration, engine.decoding_device)
            if head == TAGS
            else LikeliestSpans(encoding, calibration.added_spans)
            for head, encoding in self._encodings.items()
        }
        curves = {RELATIONS: calibration.relations, ADDED_RELATIONS: calibration.added_relations}
        self._linkers = {
            head: Linker(head, linking, engine.weights, curves[head])
            for head, linking in heads.linkings(description.scheme).items()
        }
        tags = max(_USUAL_TAGS, *map(len, self._encodings.values()))
        self._together = _DECODED_TOGETHER * _USUAL_TAGS // tags
        self._together *= 1 if engine.decoding_device is None else 16

    def __call__(self, texts: Sequence[str], *, wanted: Known | None = None) -> list[Found]:
        """It may give more than is `wanted`, but nothing unwanted takes the place of what is."""
        wanted = wanted or self._description.scheme.known
        # A batch's shape changes how its sums are rounded, so no batch may hold two notes.
        apart = [texts] if self._engine.batch_tokens == 1 else [[text] for text in texts]
        distinct: list[Tokens] = []
        # For each note: its tokens, and each passage's first token and number.
        placed: list[tuple[Tokens, list[tuple[int, int]]]] = []

        def unread(group: Sequence[str]) -> Iterator[Tokens]:
            # Templates and copied-forward text repeat whole passages; each is read once.
            numbers: dict[Identity, int] = {}
            for text in group:
                tokens, parts = self._description.network.segment(text)
                placed.append((tokens, []))
                for part in parts:
                    passage = tokens[part]
                    number = numbers.setdefault(passage.identity, len(distinct))
                    placed[-1][1].append((part.start, number))
                    if number == len(distinct):
                        distinct.append(passage)
                        yield passage

        scores = (
            {
                head: rows
                for head, rows in each.items()
                if wanted.relations or head not in self._linkers
            }
            for group in apart
            for each in read(self._engine, unread(group))
        )
        found: list[_Read] = []
        while some := list(islice(scores, self._together // _USUAL_PASSAGE)):
            found += self._decoded(distinct[len(found) : len(found) + len(some)], some, wanted)
        return [
            self._joined(tokens, [(first, found[number]) for first, number in parts])
            for tokens, parts in placed
        ]

    def _decoded(
        self, passages: Sequence[Tokens], scores: Sequence[Scores], wanted: Known
    ) -> list[_Read]:
        for passage, heads in zip(passages, scores, strict=True):
            line_starts = np.flatnonzero(np.array(passage.gaps) == Gap.LINE)
            for head, encoding in self._encodings.items():
                heads[head][line_starts[:, None], encoding.continues] = IMPOSSIBLE
        found: dict[int, _Read] = {}
        for group in like_lengths([len(passage) for passage in passages], self._together):
            decoded = (
                decoder.decode([scores[index][head] for index in group])
                for head, decoder in self._decoders.items()
            )
            for index, *layers in zip(group, *decoded, strict=True):
                if self._description.network.layout:
                    layers = [with_whole_brackets(each, passages[index]) for each in layers]
                kept, is_own = _together(layers, self._heads, wanted)
                others = {h: rows for h, rows in scores[index].items() if h not in self._encodings}
                found[index] = _Read(kept, is_own, _means(kept, others))
        return [found[index] for index in range(len(passages))]

    def _joined(self, tokens: Tokens, parts: Sequence[tuple[int, _Read]]) -> Found:
        """A note's, from those of its passages. A relation may join two passages."""
        calibration = self._description.calibration
        placed = [(first, each) for first, part in parts for each in part.entities]
        shift = Curve(intercept=calibration.line_slope * tokens.line_doublings)
        # Each (entities,)
        is_own = np.array([each for _, part in parts for each in part.is_own], bool)
        right = np.array([each.score for _, each in placed], np.float64)
        right = np.where(is_own, calibrated(right, shift), right)
        kept = ~is_own | (right >= calibration.least_score)
        counted = [
            Entity(first + each.start, first + each.end, each.label, score=score)
            for (first, each), score in compress(zip(placed, right.tolist(), strict=True), kept)
        ]
        if not counted:
            return Found(())
        means = {
            head: np.concatenate([part.means[head] for _, part in parts])[kept]
            for head in parts[0][1].means
        }
        entities = tuple(
            Entity(
                tokens.starts[each.start],
                tokens.ends[each.end - 1],
                each.label,
                values,
                model=self._model_id,
                score=round(each.score or 0, 4),
                scores=chances,
            )
            for each, (values, chances) in zip(counted, self._values(counted, means), strict=True)
        )
        links = (
            link
            for head, linker in self._linkers.items()
            if head in means
            for link in linker(counted, means[head], tokens)
        )
        relations = (
            Relation(kind, entities[source], entities[target], model=self._model_id, score=score)
            for kind, source, target, score in links
        )
        return Found(entities, tuple(sorted(relations, key=lambda each: each.key)))

    def _values(
        self, entities: Sequence[Entity], means: Scores
    ) -> list[tuple[dict[str, str], dict[str, float]]]:
        """For each, the likeliest value of every attribute that its label takes, and its score."""
        described: list[tuple[dict[str, str], dict[str, float]]] = [({}, {}) for _ in entities]
        for attribute in self._description.scheme.attributes:
            curve = self._description.calibration.attributes.get(attribute.name, Curve())
            chances = softmax(means[attribute_head(attribute.name)], curve)  # (entities, values)
            best, right = chances.argmax(1).tolist(), calibrated(chances.max(1), curve).tolist()
            for entity, (values, scores), value, score in zip(
                entities, described, best, right, strict=True
            ):
                if entity.label in attribute.labels and attribute.values[value] != UNSET:
                    values[attribute.name] = attribute.values[value]
                    scores[attribute.name] = round(score, 4)
        return described


def _together(
    layers: Sequence[list[Entity]], heads: Heads, wanted: Known
) -> tuple[list[Entity], list[bool]]:
    """The layers' entities in order, and whether each is of the first."""
    own, *added = layers
    kept = [(each, True) for each in own if each.label not in heads.retired]
    for layer in added:
        for entity in layer:
            beaten = heads.displaces.get(entity.label, ()) if entity.label in wanted.labels else ()
            kept = [
                each for each in kept if not (each[0].label in beaten and entity.overlaps(each[0]))
            ]
        keys = {each.key for each, _ in kept}
        kept += [(each, False) for each in layer if each.key not in keys]
        kept.sort(key=lambda each: each[0].key)
    return [each for each, _ in kept], [is_own for _, is_own in kept]


def _means(entities: Sequence[Entity], scores: Scores) -> dict[str, Floats]:
    starts = np.array([each.start for each in entities], np.int64)
    lasts = np.array([each.end - 1 for each in entities], np.int64)
    lengths = (lasts + 1 - starts)[:, None]
    totals = {head: rows.cumsum(0, np.float64) for head, rows in scores.items()}
    return {
        head: (total[lasts] - total[starts] + scores[head][starts]) / lengths
        for head, total in totals.items()
    }
