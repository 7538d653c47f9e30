"""The edges that a selection snaps to: the same tokens that the model reads."""

from bisect import bisect_left, bisect_right
from functools import cached_property

from cner_model.annotations.entities import Range
from cner_model.text.segmentation import Tokens, sentences, tokenise


class Words:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _tokens(self) -> Tokens:
        return tokenise(self._text)

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [self._tokens.starts[part.start] for part in sentences(self._tokens)]

    def after(self, offset: int) -> Range | None:
        """The first word that ends after `offset`."""
        return self._word(bisect_right(self._tokens.ends, offset))

    def before(self, offset: int) -> Range | None:
        """The last word that starts before `offset`."""
        return self._word(bisect_left(self._tokens.starts, offset) - 1)

    def nearest(self, offset: int) -> Range | None:
        """Of a word and a sign that meet at `offset`, the word."""
        around = filter(None, (self.after(offset), self.before(offset)))
        return min(
            around,
            key=lambda w: (max(w[0] - offset, offset - w[1], 0), not self._text[w[0]].isalnum()),
            default=None,
        )

    def snapped(self, start: int, end: int) -> Range | None:
        """The whole of every word that the range touches."""
        first, last = self.after(start), self.before(end)
        return (first[0], last[1]) if first and last and first[0] < last[1] else None

    def within(self, start: int, end: int) -> list[Range]:
        tokens = self._tokens
        numbers = range(bisect_right(tokens.ends, start), bisect_left(tokens.starts, end))
        return [(tokens.starts[number], tokens.ends[number]) for number in numbers]

    def sentence(self, offset: int) -> Range:
        """Up to the start of the next, so that every offset has one."""
        starts = [0, *self._sentence_starts[1:], len(self._text)]
        number = min(bisect_right(starts, offset), len(starts) - 1)
        return starts[number - 1], starts[number]

    def _word(self, number: int) -> Range | None:
        tokens = self._tokens
        return (tokens.starts[number], tokens.ends[number]) if 0 <= number < len(tokens) else None
