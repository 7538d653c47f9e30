"""Swaps mentions for terms from public word lists, so the model meets names that the notes lack."""

import csv
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity
from cner_model.errors import CnerError
from cner_model.training.augmentation import rewrite

_PLAIN_TERM = re.compile(r"[A-Za-z][a-z'-]{3,}(?: [A-Za-z][a-z'-]+){0,3}")
_CODING_WORDS = re.compile(
    r"\b(?:other|unspecified|specified|nos|nec|and|or|with|without|due|to|in|by|not|from|as|"
    r"obsolete|symptom|screening|history|status|encounter|accident|exam\w*|fitting|aftercare)\b",
    re.IGNORECASE,
)
_OPERATION = re.compile(r"(?:ectomy|otomy|ostomy|plasty|pexy|rrhaphy|desis)$")
_DRUG_SHARE = 0.25
_OTHER_SHARE = 0.12


def _plain(terms: list[str]) -> list[str]:
    return sorted(
        {term for term in terms if _PLAIN_TERM.fullmatch(term) and not _CODING_WORDS.search(term)}
    )


def _drug_names(path: Path, column: str) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return [name.strip() for row in csv.DictReader(file) for name in row[column].split("|")]


def find_list(folders: Sequence[Path], name: str) -> Path:
    if found := next((path for each in folders for path in sorted(each.rglob(name))), None):
        return found
    raise CnerError(f"The word list {name} is missing.")


def icd_titles(path: Path) -> list[tuple[str, str]]:
    """Each code with its title."""
    rows = (line.split(maxsplit=1) for line in path.read_text("cp1252").splitlines())
    # V and E codes name visits and accidents, not problems.
    return [(code, title.strip().lower()) for code, title in rows if code.isdigit()]


class MentionSwapper:
    """Only a mention that is itself a term is swapped, so the sentence stays grammatical."""

    def __init__(self, folders: Sequence[Path]) -> None:
        find = partial(find_list, folders)
        medline = find("drugs_dictionary_medlineplus.csv")
        generic = _drug_names(medline, "Common name")
        generic += _drug_names(find("drugs_dictionary_mesh.csv"), "Common name")
        self._drugs = _plain([name.lower() for name in generic] + _drug_names(medline, "Synonyms"))
        ontology = find("symp.obo").read_text("utf-8")
        symptoms = re.findall(r"^name: (.+)$", ontology, re.MULTILINE)
        diagnoses = [title for _, title in icd_titles(find("CMS32_DESC_LONG_DX.txt"))]
        self._problems = _plain(symptoms + diagnoses)
        procedures = _plain([title for _, title in icd_titles(find("CMS32_DESC_LONG_SG.txt"))])
        self._operations = [title for title in procedures if _OPERATION.search(title)]
        self._known_drugs = {name.lower() for name in self._drugs}
        self._known_problems = set(self._problems)

    def __call__(self, document: Document, random: Random) -> Document:
        swaps = []
        for span in document.entities or ():
            mention = document.text[span.start : span.end]
            terms, share = self._alternatives(span, mention.lower())
            if random.random() < share:
                term = random.choice(terms)
                if mention[0].isupper():
                    term = term[0].upper() + term[1:]
                swaps.append((span.start, span.end, term))
        return rewrite(document, swaps)

    def _alternatives(self, span: Entity, mention: str) -> tuple[list[str], float]:
        if span.label == "treatment" and mention in self._known_drugs:
            return self._drugs, _DRUG_SHARE
        if span.label == "treatment" and " " not in mention and _OPERATION.search(mention):
            return self._operations, _DRUG_SHARE
        if span.label == "problem" and mention in self._known_problems:
            return self._problems, _OTHER_SHARE
        return [], 0.0
