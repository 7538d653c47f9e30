"""annotation.conf as a scheme. Its event types are labels, as their triggers are entities."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cner_desktop.formats.annotations.brat.conf_syntax import AS_SPELT, FREE_TEXT, ConfFile, Entry
from cner_desktop.formats.annotations.brat.lines import USUAL_ROLES, Roles
from cner_desktop.formats.annotations.common.attributes import declared_as_ours
from cner_desktop.formats.io.report import FormatError
from cner_model.annotations.schemes import FLAG, MOST_LABELS, Attribute, Label, RelationType, Scheme


class Conf(NamedTuple):
    scheme: Scheme | None = None
    # Attributes to take as they are, though they look like another tool's assertion.
    as_spelt: frozenset[str] = frozenset()
    roles: tuple[Roles, ...] = ()


def conf_in(file: ConfFile) -> Conf:
    for section, entries in file.sections.items():
        if len({each.name for each in entries}) > MOST_LABELS:
            raise FormatError(f"its [{section}] pass the limit of {MOST_LABELS} in a scheme.")
    roles = named_roles(file)
    if not (labels := file.labels_meant(["<ANY>"])):
        return Conf(roles=roles)
    kinds = (
        RelationType(entry.name, *(file.labels_meant(entry.arguments[role]) for role in ends))
        for entry, ends in _relations(file)
    )
    relations = Scheme().widened(Scheme(relations=tuple(kinds)))
    types = [each.name for each in relations.relations]
    free, own = (frozenset(file.listed(comment)) for comment in (FREE_TEXT, AS_SPELT))
    attributes = tuple(
        each
        for entry in file.sections["attributes"]
        for each in declared_as_ours(_attribute(entry, file, types, free), own)
    )
    return Conf(relations.widened(Scheme(tuple(map(Label, labels)), attributes)), own, roles)


def named_roles(file: ConfFile) -> tuple[Roles, ...]:
    named = ((entry.name, *ends) for entry, ends in _relations(file) if ends != USUAL_ROLES)
    return tuple(dict.fromkeys(named))


def _relations(file: ConfFile) -> Iterator[tuple[Entry, tuple[str, ...]]]:
    """Each with the roles of its source and its target."""
    for entry in file.sections["relations"]:
        is_about_overlap = entry.name in ("<OVERLAP>", "ENTITY-NESTING")
        if len(roles := entry.roles) == 2 and not (entry.is_heading or is_about_overlap):
            yield entry, USUAL_ROLES if set(roles) == set(USUAL_ROLES) else tuple(roles)


def _attribute(
    entry: Entry, file: ConfFile, types: Sequence[str], free: Collection[str]
) -> Attribute:
    takers = entry.arguments.get("Arg", [])
    values = tuple(dict.fromkeys(entry.arguments.get("Value") or [FLAG]))
    default = next((each for each in entry.arguments.get("<DEFAULT>", ()) if each in values), None)
    return Attribute(
        entry.name,
        () if entry.name in free else values,
        free_text=entry.name in free,
        default=default,
        labels=file.labels_meant(takers),
        relations=tuple(each for each in types if each in takers or "<RELATION>" in takers),
    )
