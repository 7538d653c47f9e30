"""A scheme as a TOML file, which people write by hand."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from cner_model.annotations.built_in import BUILT_IN
from cner_model.annotations.schemes import MOST_LABELS, Attribute, Label, RelationType, Scheme
from cner_model.errors import SchemeError

LABEL_KEYS = tuple("1234567890")
COLOUR = re.compile(r"#[0-9A-Fa-f]{6}")

_LARGEST_FILE = 2_000_000
_NOT_TOML = {
    ".cner": "To save a project's scheme as one: cner scheme PROJECT > scheme.toml",
    ".conf": "It is read with the notes beside it: name their folder to cner import.",
}
_PARTS = {"labels": Label, "attributes": Attribute, "relations": RelationType}


def load_scheme(name_or_file: str | PathLike[str]) -> Scheme:
    """A built-in scheme by its name, or else the one in this file."""
    if isinstance(name_or_file, str) and (name := name_or_file.lower()) in BUILT_IN:
        return BUILT_IN[name]
    path = Path(name_or_file)
    if not path.is_file():
        raise SchemeError(f"{path} is neither a file nor one of the schemes {', '.join(BUILT_IN)}.")
    if advice := _NOT_TOML.get(path.suffix.lower()):
        raise SchemeError(f"{path} is not a scheme file. {advice}")
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise SchemeError("it is too large to be a scheme.")
        return from_toml(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SchemeError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise SchemeError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except SchemeError as error:
        raise SchemeError(f"{path}: {error}") from error


def from_toml(text: str) -> Scheme:
    """Where a file names no labels for an attribute, or for a relation's end, it means all."""
    try:
        written = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SchemeError(f"it is not TOML: {error}. Text goes in straight quotes.") from error
    if unknown := written.keys() - _PARTS.keys():
        raise SchemeError(f"it has {min(unknown)!r}, but a scheme has only {', '.join(_PARTS)}.")
    labels = _parts("labels", written, {})
    names = [label.name for label in labels]
    attributes = _parts("attributes", written, {"labels": names})
    attributes = tuple(
        each if each.values else replace(each, free_text=True) for each in attributes
    )
    scheme = Scheme(labels, attributes, _parts("relations", written, {"from": names, "to": names}))
    if fault := next(_faults(scheme), None):
        raise SchemeError(fault)
    return scheme


def as_toml(scheme: Scheme) -> str:
    # Here, so that reading a scheme does not wait for it.
    import tomlkit

    written = msgspec.to_builtins(scheme)
    # These lists are written even when empty, since a missing one is read as all labels.
    stated: dict[str, Any] = {
        "labels": {},
        "attributes": {"labels": []},
        "relations": {"from": [], "to": []},
    }
    tables = {
        kind: {part.pop("name"): part | stated[kind] | part for part in parts}
        for kind, parts in written.items()
    }
    return tomlkit.dumps(tables)


def _parts(kind: str, written: dict[str, Any], unsaid: dict[str, Any]) -> tuple[Any, ...]:
    """From a table for each part, or just a list of their names."""
    tables = written.get(kind, {})
    if isinstance(tables, list) and all(isinstance(name, str) for name in tables):
        tables = {name: {} for name in tables}
    if not isinstance(tables, dict) or not all(isinstance(each, dict) for each in tables.values()):
        raise SchemeError(f"write each of its {kind} under a heading such as [{kind}.NAME].")
    parts = []
    for name, table in tables.items():
        fields = ({} if "relations" in table else unsaid) | table | {"name": " ".join(name.split())}
        try:
            parts.append(msgspec.convert(_with_numbers_as_text(fields), _PARTS[kind]))
        except msgspec.ValidationError as error:
            raise SchemeError(f"in [{kind}.{name}]: {error}.".replace("`$.", "`")) from error
    return tuple(parts)


def _with_numbers_as_text(typed: Any) -> Any:
    """People leave the quotes off a key or a grade."""
    if isinstance(typed, dict):
        return {name: _with_numbers_as_text(each) for name, each in typed.items()}
    if isinstance(typed, list):
        return list(map(_with_numbers_as_text, typed))
    return str(typed) if type(typed) in (int, float) else typed


def _faults(scheme: Scheme) -> Iterator[str]:
    if not scheme.labels:
        yield "it has no labels. Give each a heading such as [labels.drug]."
    for kind in _PARTS:
        names = [part.name for part in getattr(scheme, kind)]
        if len(names) > MOST_LABELS:
            yield f"it has {len(names):,} {kind}, and the limit is {MOST_LABELS}."
        if "" in names:
            yield f"one of its {kind} has no name."
        yield from (f"two of its {kind} are called {name}." for name in _repeated(names))
    for label in scheme.labels:
        if label.colour is not None and not COLOUR.fullmatch(label.colour):
            yield f'the colour of {label.name} is not written as "#RRGGBB".'
        if label.key not in (None, *LABEL_KEYS):
            yield f"the key of {label.name} is not a digit."
    keys = (label.key for label in scheme.labels if label.key)
    yield from (f"two labels have the key {key}." for key in _repeated(keys))
    known = scheme.known
    for each in scheme.attributes:
        yield from _unknown(f"the attribute {each.name}", "label", each.labels, known.labels)
        yield from _unknown(
            f"the attribute {each.name}", "relation", each.relations, known.relations
        )
        named = [*each.keys, *each.titles, *filter(None, [each.default])]
        yield from _unknown(f"the attribute {each.name}", "value", named, each.values)
        yield from (f"{each.name} has the value {value} twice." for value in _repeated(each.values))
        if not all(value.strip() for value in each.values):
            yield f"{each.name} has an empty value."
    for kind_of in scheme.relations:
        ends = kind_of.sources + kind_of.targets
        yield from _unknown(f"the relation {kind_of.name}", "label", ends, known.labels)


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _unknown(part: str, what: str, named: Iterable[str], held: Iterable[str]) -> Iterator[str]:
    for name in sorted({*named} - {*held}):
        yield f'{part} names the {what} "{name}", which is not in the scheme.'
