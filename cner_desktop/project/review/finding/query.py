"""Reads what was typed into the search box. Whatever that is, it means something."""

import re
from functools import cached_property
from typing import NamedTuple

from cner_model.annotations.entities import Range

WORD_CHARACTER = r"[^\W_]"
_LONGEST = 1000
# A quotation mark opens a phrase only before a word, so that 5'11" is a word.
_PIECE = re.compile(r'["“„](?P<phrase>[^"“”]*)(?P<closed>["“”])?|\S+')


class Term(NamedTuple):
    text: str
    # Whether it must begin where a word does, and end where one does.
    starts_word: bool = False
    ends_word: bool = False

    @property
    def pattern(self) -> str:
        """In any spacing."""
        words = self.text.split()
        pattern = r"\s+".join(map(re.escape, words))
        if self.starts_word and words[0][0].isalnum():
            pattern = f"(?<!{WORD_CHARACTER}){pattern}"
        if self.ends_word and words[-1][-1].isalnum():
            pattern += f"(?!{WORD_CHARACTER})"
        return pattern


class Clause:
    """Terms that a note must all hold."""

    def __init__(self, terms: list[Term]) -> None:
        self.terms = terms

    def places_in(self, text: str) -> list[Range]:
        """Where they stand together, or if they never do, where each stands."""
        together, *apart = self._patterns
        if found := [match.span() for match in together.finditer(text)]:
            return found
        for pattern in apart:
            if not (places := [match.span() for match in pattern.finditer(text)]):
                return []
            found += places
        return found

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        each = [term.pattern for term in self.terms]
        if len(each) > 1:
            # Words pasted from a note may bring its own quotation marks.
            quotable = (f'"?{t.pattern}"?' if t.starts_word else t.pattern for t in self.terms)
            each.insert(0, r"\s+".join(quotable))
        return [re.compile(pattern, re.IGNORECASE) for pattern in each]


class Query:
    """Clauses, of which a note must meet one. With none, nothing was asked."""

    def __init__(self, typed: str) -> None:
        # SQLite takes neither a NUL nor half of a surrogate pair.
        typed = typed[:_LONGEST].replace("\0", " ").encode(errors="replace").decode()
        pieces = list(_PIECE.finditer(typed))
        groups: list[list[Term]] = [[]]
        for piece in pieces:
            is_between = bool(groups[-1]) and piece is not pieces[-1]
            if piece[0] == "OR" and is_between:
                groups.append([])
            elif not (piece[0] == "AND" and is_between) and (term := _term_of(piece)):
                groups[-1].append(term)
        self.clauses = [Clause(terms) for terms in groups if terms]

    def places_in(self, text: str) -> list[Range]:
        """In reading order. Of two that overlap, the first or the longer stands."""
        found = (place for clause in self.clauses for place in clause.places_in(text))
        places: list[Range] = []
        for start, end in sorted(found, key=lambda place: (place[0], -place[1])):
            if not places or start >= places[-1][1]:
                places.append((start, end))
        return places


def _term_of(piece: re.Match[str]) -> Term | None:
    if (phrase := piece["phrase"]) is not None:
        # One that is not closed is still being typed.
        return Term(phrase, True, bool(piece["closed"])) if phrase.strip() else None
    if piece[0] == "OR":
        # With nothing on one side, it is the operating room.
        return Term("OR", True, True)
    return Term(piece[0].strip("*") or piece[0])
