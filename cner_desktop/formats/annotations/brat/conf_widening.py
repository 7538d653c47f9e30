"""Makes one annotation.conf allow all that another does, changing as little of it as may be."""

import re
from collections.abc import Iterable, Iterator
from math import inf

from cner_desktop.formats.annotations.brat.conf_syntax import (
    AS_SPELT,
    FREE_TEXT,
    NOTHING,
    SECTIONS,
    ConfFile,
    Entry,
    entry_line,
)

_ROLE = re.compile(r"(.*?)([?*+]|\{(\d{1,9})(?:-(\d{1,9}))?\})?", re.DOTALL)
# How often a role with this mark may be filled, at the least and at the most.
_COUNTS = {"": (1, 1), "?": (0, 1), "+": (1, inf), "*": (0, inf)}


def widened(ours: ConfFile, theirs: ConfFile, *, with_counts: bool) -> ConfFile:
    """Without `with_counts`, ours still says how often each of its events' roles is filled."""
    # Types come first, as they change what <ENTITY> and <EVENT> stand for.
    ours = ConfFile(ours.revised((), _new_types(ours, theirs)))
    rules = _Rules(ours, theirs)
    for entry in _entries(theirs, "events"):
        rules.allow_event(entry, with_counts)
    for entry in _entries(theirs, "relations"):
        rules.allow_relation(entry)
    for entry in _entries(theirs, "attributes"):
        rules.allow_attribute(entry)
    return ConfFile(ours.revised(rules.changed.values(), rules.added))


def _entries(file: ConfFile, section: str) -> Iterator[Entry]:
    """Fit for another file, which lacks this one's headings."""

    def spelt_out(names: list[str]) -> list[str]:
        meant = ([n] if n.startswith("<") else file.kinds.get(n, [n]) for n in names)
        return [*dict.fromkeys(name for some in meant for name in some if name != NOTHING)]

    for entry in file.sections[section]:
        if not entry.is_heading:
            arguments = {
                role: spelt_out(names) if role in entry.roles and role != "Value" else names
                for role, names in entry.arguments.items()
            }
            yield Entry(entry.name, arguments)


def _new_types(ours: ConfFile, theirs: ConfFile) -> dict[str, list[str]]:
    added = {}
    for section, whole in (("entities", "<ANY>"), ("events", "<EVENT>")):
        declared = set(ours.labels_meant([whole]))
        new = {each.name: each for each in _entries(theirs, section) if each.name not in declared}
        added[section] = [*map(entry_line, new.values())]
    return added


class _Rules:
    def __init__(self, ours: ConfFile, theirs: ConfFile) -> None:
        self._ours = ours
        self._kinds = ours.kinds | {"<RELATION>": [e.name for e in ours.sections["relations"]]}
        # By line number.
        self.changed: dict[int, Entry] = {}
        self.added: dict[str, list[str]] = {section: [] for section in SECTIONS}
        declared = {each.name for each in ours.sections["attributes"]}
        for comment, settled in ((FREE_TEXT, declared), (AS_SPELT, set())):
            said = {*settled, *ours.listed(comment)}
            if names := [name for name in theirs.listed(comment) if name not in said]:
                self.added["attributes"].append(" ".join([comment, *names]))

    def allow_event(self, wanted: Entry, with_counts: bool) -> None:
        entry = self._named("events", wanted.name)[-1]
        # By role less its mark: the role as spelt, and its types.
        roles = {_bare(role): (role, types) for role, types in entry.arguments.items()}
        for role in wanted.roles:
            name, types = _bare(role), wanted.arguments[role]
            # The lines' Theme2 is a second Theme, unless the file declares it apart.
            alike = [each for each in roles if name in (each, each.rstrip("0123456789"))]
            if not alike:
                roles[name] = _counted(role, 0, 1), types
                continue
            lacking = self._lacking(types, (t for each in alike for t in roles[each][1]))
            for each in alike:
                spelt, held = roles[each]
                roles[each] = (
                    _counted(spelt, *_count(role)) if with_counts else spelt,
                    held + lacking,
                )
        for role in entry.roles if with_counts else ():
            if (name := _bare(role)) not in map(_bare, wanted.roles):
                roles[name] = _counted(roles[name][0], 0, 1), roles[name][1]
        self._change(entry, dict(roles.values()))

    def allow_relation(self, wanted: Entry) -> None:
        """brat lets a type have several lines, so ours stay as they are."""
        namesakes = self._named("relations", wanted.name)
        alike = [each for each in namesakes if set(each.roles) == set(wanted.roles)]
        rivals = [each for each in alike if _options(each) >= _options(wanted)]
        if not (rivals and self._covers(rivals, wanted)):
            # The roles keep their order, and a symmetric type stays so.
            arguments = (alike[0].arguments if alike else {}) | wanted.arguments
            self.added["relations"].append(entry_line(Entry(wanted.name, arguments)))

    def allow_attribute(self, wanted: Entry) -> None:
        if not (entries := self._named("attributes", wanted.name)):
            self.added["attributes"].append(entry_line(wanted))
            return
        arguments = dict(entries[-1].arguments)
        for role in ("Arg", "Value"):
            held = [name for each in entries for name in each.arguments.get(role, ())]
            names = wanted.arguments.get(role, [])
            lacking = self._lacking(names, held) if role == "Arg" else _without(names, held)
            if lacking:
                arguments[role] = _without(arguments.get(role, []), [NOTHING]) + lacking
        self._change(entries[-1], arguments)

    def _covers(self, entries: list[Entry], wanted: Entry) -> bool:
        if len(wanted.roles) != 2:
            return any(each.arguments == wanted.arguments for each in entries)
        first, second = wanted.roles
        ends = [(self._meant(each.arguments[first]), each.arguments[second]) for each in entries]
        return not any(
            self._lacking(
                wanted.arguments[second],
                (name for sources, targets in ends if source in sources for name in targets),
            )
            for source in self._meant(wanted.arguments[first])
        )

    def _named(self, section: str, name: str) -> list[Entry]:
        entries = (e for e in self._ours.sections[section] if e.name == name and not e.is_heading)
        return [self.changed.get(each.number, each) for each in entries]

    def _change(self, entry: Entry, arguments: dict[str, list[str]]) -> None:
        if arguments != entry.arguments:
            self.changed[entry.number] = entry._replace(arguments=arguments)

    def _meant(self, names: Iterable[str]) -> set[str]:
        return {each for name in names for each in self._kinds.get(name, [name])}

    def _lacking(self, wanted: Iterable[str], held: Iterable[str]) -> list[str]:
        allowed = self._meant(held)
        return [name for name in wanted if not self._meant([name]) <= allowed]


def _without(names: Iterable[str], others: Iterable[str]) -> list[str]:
    barred = set(others)
    return [name for name in names if name not in barred]


def _options(entry: Entry) -> set[str]:
    """Such as symmetric and transitive."""
    options = (entry.arguments[role] for role in entry.arguments.keys() - entry.roles)
    return {word for names in options for name in names for word in name.split("-")}


def _parts(role: str) -> tuple[str, ...]:
    found = _ROLE.fullmatch(role)
    return found.groups("") if found else (role, "", "", "")


def _bare(role: str) -> str:
    return _parts(role)[0]


def _count(role: str) -> tuple[float, float]:
    _, mark, least, most = _parts(role)
    return (int(least), int(most or least)) if least else _COUNTS[mark]


def _counted(role: str, least: float, most: float) -> str:
    """With the narrowest mark that also allows these counts."""
    ours = _count(role)
    least, most = min(least, ours[0]), max(most, ours[1])
    if (least, most) == ours:
        return role
    return _bare(role) + next(
        m for m, (low, high) in _COUNTS.items() if low <= least and most <= high
    )
