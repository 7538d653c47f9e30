"""A scheme with one attribute or relation type added, changed or left out, as a person typed it."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from cner_desktop.project.errors import EditRefusedError
from cner_model.annotations.schemes import Attribute, RelationType, Scheme

_LONGEST_NAME = 60
_Part = TypeVar("_Part", bound=Attribute | RelationType)


def tidied(typed: str) -> str:
    return " ".join(typed.split())


def checked_name(typed: str, what: str, taken: Iterable[str]) -> str:
    """`what` is such as "a label"."""
    name = tidied(typed)
    if not 0 < len(name) <= _LONGEST_NAME:
        raise EditRefusedError(f"{what.capitalize()}'s name has 1 to {_LONGEST_NAME} characters.")
    if name.casefold() in map(str.casefold, taken):
        raise EditRefusedError(f"There is {what} called {name} already.")
    return name


def with_attribute(scheme: Scheme, old: Attribute | None, new: Attribute) -> Scheme:
    others = [each for each in scheme.attributes if not old or each.name != old.name]
    if not old or new.name != old.name:
        checked_name(new.name, "an attribute", (each.name for each in others))
    if not (new.values or new.free_text):
        raise EditRefusedError("Add a value, or let it take any text.")
    if not (new.labels or new.relations):
        raise EditRefusedError("Tick a label or a relation type that takes it.")
    for key, count in Counter(new.keys.values()).items():
        if count > 1:
            raise EditRefusedError(f"Two values have the key {key}.")
    return replace(scheme, attributes=_replaced(scheme.attributes, old, new))


def with_relation(scheme: Scheme, old: RelationType | None, new: RelationType) -> Scheme:
    if not old or new.name != old.name:
        others = (each.name for each in scheme.relations if not old or each.name != old.name)
        checked_name(new.name, "a relation type", others)
    if not (new.sources and new.targets):
        raise EditRefusedError("Tick a label at each end.")
    names = {old.name: new.name} if old else {}
    attributes = tuple(
        replace(each, relations=tuple(names.get(name, name) for name in each.relations))
        for each in scheme.attributes
    )
    return Scheme(scheme.labels, attributes, _replaced(scheme.relations, old, new))


def without_attribute(scheme: Scheme, name: str) -> Scheme:
    return replace(scheme, attributes=tuple(e for e in scheme.attributes if e.name != name))


def without_relation(scheme: Scheme, name: str) -> Scheme:
    attributes = tuple(
        replace(each, relations=tuple(other for other in each.relations if other != name))
        for each in scheme.attributes
    )
    return Scheme(scheme.labels, attributes, tuple(e for e in scheme.relations if e.name != name))


def _replaced(parts: tuple[_Part, ...], old: _Part | None, new: _Part) -> tuple[_Part, ...]:
    if old is None:
        return (*parts, new)
    return tuple(new if each.name == old.name else each for each in parts)
