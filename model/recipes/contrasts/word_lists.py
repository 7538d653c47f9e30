"""Rules for rarer drugs and diagnoses, made from the public word lists."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cner_model import CnerError
from contrasts.grammar import Cell, Option, Rules
from lexicons import find_list, icd_titles

_PILL = re.compile(r"([A-Za-z][A-Za-z /-]{3,32}) \(Oral Pill\)")
_STRENGTH = re.compile(r"[\d.,-]+ (?:mg|mcg|mEq)")
_TITLE = re.compile(r"[a-z][a-z'-]{4,}(?: [a-z][a-z'-]+){0,3}")
_CODING_WORDS = re.compile(
    r"\b(?:other|\w*specified|nos|nec|and|or|with|without|due|to|in|by|not|from|as|for|on|at|"
    r"screening|history|status|encounter|exam\w*|normal|late|suspected|absence|effects?)\b"
)
_QUALIFIED = re.compile(
    r"[a-z][a-z' -]+(?:, unspecified(?: site| type)?|,? without (?:mention of )?[a-z]+(?: [a-z]+)?)"
)
_LONGEST_TITLE = 8


def word_list_rules(folders: Sequence[Path]) -> Rules:
    coded = icd_titles(find_list(folders, "CMS32_DESC_LONG_DX.txt"))
    # Codes 630 to 679 include normal births.
    titles = [title for code, title in coded if not "630" <= code[:3] <= "679"]
    rules = {
        "listed_drug": _pills(find_list(folders, "rxterms.json")),
        "listed_diagnosis": _options(
            title for title in titles if _TITLE.fullmatch(title) and not _CODING_WORDS.search(title)
        ),
        "listed_negative_name": _options(
            title
            for title in titles
            if _QUALIFIED.fullmatch(title) and len(title.split()) <= _LONGEST_TITLE
        ),
    }
    if empty := [name for name, options in rules.items() if not options]:
        raise CnerError(f"The word lists hold no term for {empty[0]}.")
    return rules


def _options(terms: Iterable[str]) -> list[Option]:
    return [Option((term,)) for term in sorted(set(terms))]


def _pills(path: Path) -> list[Option]:
    """Rows of the table `pill`."""
    return [
        Option((Cell("pill_dose", (strength,)), pill[1]))
        for name, _, strengths, _ in json.loads(path.read_text("utf-8"))
        if (pill := _PILL.fullmatch(name))
        for strength in strengths[:2]
        if _STRENGTH.fullmatch(strength)
    ]
