"""Checks a file's offsets against the words that it quotes, however its tool counted."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping, Sequence
from enum import Flag, auto
from itertools import accumulate, product
from typing import Any, NamedTuple, Self, TypeVar

from cner_desktop.formats.io.report import FormatError, Report
from cner_model import Entity
from cner_model.annotations.entities import Range, Relation

_Name = TypeVar("_Name")
_INVISIBLE = re.compile(r"[\s\ufeff\0]+")


class Counting(Flag):
    """How a tool's offsets depart from code points in the untouched text."""

    CODE_POINTS = 0
    UTF16 = auto()
    UTF8 = auto()
    CRLF_AS_ONE = auto()
    # The text was labelled with CRLF, and has since been saved with LF.
    LF_AS_TWO = auto()
    WITH_MARK = auto()


_UNEVEN = {
    Counting.UTF16: r"[\U00010000-\U0010ffff]",
    Counting.UTF8: r"[^\x00-\x7f]",
    Counting.CRLF_AS_ONE: r"\r\n",
    Counting.LF_AS_TWO: r"(?<!\r)\n",
}
_ALL = [
    mark | lines | units
    for mark, lines, units in product(
        (Counting.CODE_POINTS, Counting.WITH_MARK),
        (Counting.CODE_POINTS, Counting.CRLF_AS_ONE, Counting.LF_AS_TWO),
        (Counting.CODE_POINTS, Counting.UTF16, Counting.UTF8),
    )
]


class Ruler:
    """Converts between our offsets into one text and a tool's."""

    def __init__(self, text: str, counting: Counting) -> None:
        pattern = "|".join(_UNEVEN[way] for way in _UNEVEN if way in counting)
        uneven = list(re.finditer(pattern, text)) if pattern else []
        extras = (_extra(found[0], counting) for found in uneven)
        # After each uneven stretch: our offset, theirs, and how far theirs has run ahead.
        self._ahead = list(accumulate(extras, initial=int(Counting.WITH_MARK in counting)))
        self._ours = [found.end() for found in uneven]
        self._theirs = [end + ahead for end, ahead in zip(self._ours, self._ahead[1:], strict=True)]
        self.is_plain = self._ahead == [0]

    def ours(self, offset: int) -> int:
        return offset - self._ahead[bisect_right(self._theirs, offset)]

    def theirs(self, offset: int) -> int:
        return offset + self._ahead[bisect_left(self._ours, offset + 1)]


def _extra(stretch: str, counting: Counting) -> int:
    if stretch == "\r\n":
        return -1
    return len(stretch.encode()) - 1 if Counting.UTF8 in counting and stretch != "\n" else 1


class Statement(NamedTuple):
    """An entity as a file states it, in its tool's offsets."""

    place: str
    entity: Entity
    quote: str | None = None
    # The quote follows the file's order of fragments, which need not be the text's.
    as_listed: Sequence[Range] = ()

    @classmethod
    def of(
        cls, place: str, fragments: Sequence[Range], label: str, quote: str | None, **more: Any
    ) -> Self:
        """`more` gives the entity's other fields."""
        if len(fragments) > 1 and any(start > end for start, end in fragments):
            raise FormatError("one of its fragments ends before it starts.")
        # brat gives a blank line within a span an empty fragment.
        filled = [(start, end) for start, end in fragments if start < end] or fragments[:1]
        return cls(place, Entity.of(filled, label)._replace(**more), quote, fragments)


def verified(
    text: str,
    statements: Mapping[_Name, Statement],
    report: Report,
    usual: Counting = Counting.CODE_POINTS,
) -> dict[_Name, Entity]:
    """The entities whose words are where they say, each under the key that the reader gave it."""
    counting = best_counting(text, statements.values(), usual)
    if counting != usual:
        first = next(iter(statements.values()))
        report.notice("Notes whose offsets were recounted to fit the quoted words", first.place)
    ruler, entities = Ruler(text, counting), {}
    for name, statement in statements.items():
        if (entity := placed(text, statement, ruler)) is None:
            stated = ", ".join(f"{start}-{end}" for start, end in statement.entity.fragments)
            report.refuse(statement.place, f"the quoted words are not at {stated} of the text.")
        else:
            entities[name] = entity
    return entities


def linked(type: str, source: _Name, target: _Name, entities: Mapping[_Name, Entity]) -> Relation:
    """A relation between two of the verified entities. Raises `FormatError` if one is missing."""
    for end in (source, target):
        if end not in entities:
            raise FormatError(f"its end, {end}, is not among the note's spans, or was refused.")
    return Relation(type, entities[source], entities[target])


def best_counting(
    text: str, statements: Collection[Statement], usual: Counting = Counting.CODE_POINTS
) -> Counting:
    """The one under which most of the quoted words are found."""
    quoted = [each for each in statements if each.quote is not None]
    best, fewest = usual, len(quoted) + 1
    for counting in dict.fromkeys([usual, *_ALL]) if quoted else ():
        ruler = Ruler(text, counting)
        missed = sum(not _is_quoted_right(text, each, ruler) for each in quoted)
        if missed < fewest:
            best, fewest = counting, missed
        if not missed:
            break
    return best


def placed(text: str, statement: Statement, ruler: Ruler) -> Entity | None:
    """In our offsets, or None if the quoted words are not there."""
    if not _is_quoted_right(text, statement, ruler):
        return None
    entity = statement.entity
    if ruler.is_plain:
        return entity
    fragments = tuple((ruler.ours(start), ruler.ours(end)) for start, end in entity.fragments)
    return entity.at(fragments)


def _is_quoted_right(text: str, statement: Statement, ruler: Ruler) -> bool:
    if (quote := statement.quote) is None:
        return True
    fragments = statement.as_listed or statement.entity.fragments
    # eHOST quotes the gaps of a discontinuous span as dots, and Label Studio a line break as \n.
    spellings = (quote, quote.replace(" ... ", " "), quote.replace("\\n", " ").replace("\\r", " "))
    return any(
        _bare("".join(text[max(ruler.ours(start), 0) : ruler.ours(end)] for start, end in order))
        in map(_bare, spellings)
        for order in (fragments, statement.entity.fragments)
    )


def _bare(words: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", words).casefold())
