"""Notes with their `chart-review` labels written inline: `{S warfarin} {d 5 mg}, no {A rash}`.

A dose, route or frequency belongs to the treatment before it, and a value to the test before it.
`{d2 ...}` names the second one back, `{d> ...}` the next one, and `{d>2 ...}` the one after that.
"""

import re

from cner_model import CnerError, Document, Entity, Relation
from cner_model.annotations.built_in import ASSERTIONS, CHART_REVIEW, USES

CONCEPTS = {
    "T": Entity(0, 0, "test"),
    **{
        code: Entity(0, 0, "problem", {"assertion": value})
        for code, value in zip("PAUCHF", ASSERTIONS, strict=True)
    },
    **{
        code: Entity(0, 0, "treatment", {"use": value})
        for code, value in zip("GSLNY", USES, strict=True)
    },
}
DETAILS = {"d": "dose", "r": "route", "f": "frequency", "v": "value"}
_MARK = re.compile(r"\{(?:([PAUCHFTGSLNY])|([drfv])(>?)([1-9]\d?)?) (\S(?:[^{}\n\t]*\S)??)\}")


def owner_label(detail: str) -> str:
    return "test" if detail == "value" else "treatment"


def parsed(note_id: str, marked: str) -> Document:
    text, entities, steps, done = "", list[Entity](), list[tuple[Entity, int]](), 0
    for mark in _MARK.finditer(marked):
        concept, detail, ahead, count, words = mark.groups()
        text += marked[done : mark.start()]
        start, text, done = len(text), text + words, mark.end()
        kind = CONCEPTS[concept] if concept else Entity(0, 0, DETAILS[detail])
        entities.append(kind.moved(start, len(text)))
        if detail:
            steps.append((entities[-1], int(count or 1) * (1 if ahead else -1)))
    text += marked[done:]
    if stray := re.search(r".{0,30}[{}].{0,30}", text):
        raise CnerError(f"{note_id} has a broken mark at {stray[0]!r}.")
    relations = []
    for target, step in steps:
        owners = [each for each in entities if each.label == owner_label(target.label)]
        place = sum(each.start < target.start for each in owners) + step - (step > 0)
        if not 0 <= place < len(owners):
            raise CnerError(f"In {note_id}, {target.words(text)!r} belongs to nothing.")
        relations.append(Relation("detail", owners[place], target))
    return Document(note_id, text, tuple(entities), tuple(relations), known=CHART_REVIEW.known)
