"""An entity holds both brackets of a pair, or neither."""

from collections.abc import Sequence

from cner_model.annotations.entities import Entity
from cner_model.text.segmentation import Gap, Tokens

_PAIRS = (("(", ")"), ("[", "]"))


def with_whole_brackets(entities: Sequence[Entity], tokens: Tokens) -> list[Entity]:
    """A lone bracket at an edge is left out, and one that closes just after is taken in.

    The entities are in order, and counted in the tokens.
    """
    mended = []
    limits = [*(each.start for each in entities), len(tokens)][1:]
    for entity, limit in zip(entities, limits, strict=True):
        start, end = entity.start, entity.end
        for opening, closing in _PAIRS:
            words = tokens.words[start:end]
            unclosed = words.count(opening) - words.count(closing)
            if unclosed < 0 and words[-1] == closing:
                end -= 1
            elif unclosed > 0 and opening in (words[0], words[-1]):
                start, end = (start + 1, end) if words[0] == opening else (start, end - 1)
            elif unclosed > 0 and end < limit and tokens.words[end] == closing:
                end += tokens.gaps[end] is not Gap.LINE
        if start < end:
            mended.append(entity if (start, end) == entity[:2] else entity.moved(start, end))
    return mended
