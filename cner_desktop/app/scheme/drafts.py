"""An attribute as it is being typed, whose values remember what they were called."""

from collections.abc import Sequence
from typing import NamedTuple

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.scheme.parts import checked_name, tidied
from cner_desktop.project.scheme.renaming import Renames
from cner_model.annotations.built_in import ASSERTIONS, NEGATED
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.schemes import Attribute


class ValueDraft(NamedTuple):
    name: str
    title: str = ""
    key: str = ""
    # None for a new value.
    was: str | None = None


class AttributeDraft(NamedTuple):
    name: str
    values: Sequence[ValueDraft] = ()
    free_text: bool = False
    default: str | None = None
    labels: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()

    def finished(self, old: Attribute | None) -> tuple[Attribute, Renames]:
        """Values that are given one name are merged, and the one that had it keeps its looks."""
        name = tidied(self.name)
        rows = [
            each._replace(name=each.name if each.name == each.was else _value_name(each.name))
            for each in self.values
        ]
        kept: dict[str, ValueDraft] = {}
        for row in rows:
            if (twin := kept.get(row.name)) and None in (twin.was, row.was):
                raise EditRefusedError(f"The value {row.name} is listed twice.")
            if twin is None or row.was == row.name:
                kept[row.name] = row
        default = self.default if self.default in kept else tidied(self.default or "") or None
        new = Attribute(
            name,
            tuple(kept),
            self.free_text,
            default if default in kept else None,
            self.labels,
            self.relations,
            keys={value: row.key for value, row in kept.items() if row.key},
            titles={value: tidied(row.title) for value, row in kept.items() if row.title.strip()},
        )
        if old is None:
            return new, Renames()
        values = {(old.name, e.was): e.name for e in rows if e.was and e.was != e.name}
        if old.name == ASSERTION and (name != ASSERTION or any(v in ASSERTIONS for _, v in values)):
            raise EditRefusedError(
                "Models and file formats know assertion and its six values by these names. "
                "To show a value under another name, fill in “Shown as”."
            )
        if old.name == ASSERTION and NEGATED in old.values and not new.takes(NEGATED):
            raise EditRefusedError(
                "Without absent, a problem that a model finds denied would pass for present. "
                "To show it under another name, fill in “Shown as”."
            )
        return new, Renames({old.name: name} if name != old.name else {}, values)


def value_drafts(attribute: Attribute) -> list[ValueDraft]:
    return [
        ValueDraft(value, attribute.titles.get(value, ""), attribute.keys.get(value, ""), value)
        for value in attribute.values
    ]


def _value_name(typed: str) -> str:
    return checked_name(typed, "a value", ())
