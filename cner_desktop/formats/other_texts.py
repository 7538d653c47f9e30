"""Keeps a second text out of a note's metadata.

An extract often has the identified note beside the de-identified one. Whichever is not chosen
must not travel on with it.
"""

import re
from collections.abc import Mapping

from cner_desktop.formats.columns import folded, names_text
from cner_desktop.formats.report import Report

# Longer than any name, address or title.
_LONGEST_FACT = 200
_FEWEST_WORDS = 3
_WORD = re.compile(r"\w+")
_LEFT_OUT = "Cells left out, as they hold a text other than the note's"


def without_texts(meta: Mapping[str, str], text: str, report: Report) -> dict[str, str]:
    """For a row's other columns: less those that are named as a text, or are as long as one."""
    prose = {
        name
        for name, value in meta.items()
        if len(value) > _LONGEST_FACT or (_is_named_as_text(name) and len(value.split()) > 1)
    }
    report.notice(_LEFT_OUT, *sorted(prose), count=len(prose))
    return without_copies({k: v for k, v in meta.items() if k not in prose}, text, report)


def without_copies(meta: Mapping[str, str], text: str, report: Report) -> dict[str, str]:
    """Less the values that are another version of the text."""
    copies = [name for name, value in meta.items() if _is_version_of(text, value)]
    report.notice(_LEFT_OUT, *copies, count=len(copies))
    return {name: value for name, value in meta.items() if name not in copies}


def _is_named_as_text(name: str) -> bool:
    return names_text(name) or bool(re.search("(?<!con)text", folded(name)))


def _is_version_of(text: str, value: str) -> bool:
    """Whether half the words of each are in the other."""
    if 4 * len(value) < len(text) or len(words := _words(value)) < _FEWEST_WORDS:
        return False
    own = _words(text)
    return 2 * len(words & own) >= max(len(words), len(own))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
