"""Keeps a second text out of a note's metadata.

An extract often has the identified note beside the de-identified one. Whichever is not chosen
must not travel on with it.
"""

import re
from collections.abc import Mapping
from functools import lru_cache

from cner_desktop.formats.columns import folded, names_text
from cner_desktop.formats.io.report import Report

# Longer than any name, address or title.
_LONGEST_FACT = 200
_FEWEST_WORDS = 3
_WORD = re.compile(r"\w+")
_LEFT_OUT = "Cells left out, as they hold a text other than the note's"


def learn_text_columns(meta: Mapping[str, str], text: str, report: Report) -> None:
    """A column holds text if one cell is named so, is long, or is a version of the note."""
    report.text_columns.update(
        name
        for name, value in meta.items()
        if len(value) > _LONGEST_FACT
        or (_is_named_as_text(name) and len(value.split()) > 1)
        or _is_version_of(text, value)
    )


def without_texts(meta: Mapping[str, str], text: str, report: Report) -> dict[str, str]:
    """For a row's other columns."""
    learn_text_columns(meta, text, report)
    return _without(meta, [name for name in meta if name in report.text_columns], report)


def without_copies(meta: Mapping[str, str], text: str, report: Report) -> dict[str, str]:
    """For what is metadata already: less only the values that are another version of the text."""
    return _without(meta, [k for k, value in meta.items() if _is_version_of(text, value)], report)


def _without(meta: Mapping[str, str], names: list[str], report: Report) -> dict[str, str]:
    report.notice(_LEFT_OUT, *names, count=len(names))
    return {name: value for name, value in meta.items() if name not in names}


@lru_cache(maxsize=1000)
def _is_named_as_text(name: str) -> bool:
    return names_text(name) or bool(re.search("(?<!con)text", folded(name)))


def _is_version_of(text: str, value: str) -> bool:
    """Whether it is about as long as the text, or longer, and has half of its words."""
    if 4 * len(value) < 3 * len(text) or len(words := _words(value)) < _FEWEST_WORDS:
        return False
    own = _words(text)
    return len(words & own) >= max(len(own) / 2, _FEWEST_WORDS - 1)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
