"""A project's labels, and how a name from a file or a model finds its label."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from uuid import NAMESPACE_URL, uuid5

from sqlalchemy import Connection, select

from cner_desktop.palette import PALETTE
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.storage import tables
from cner_model.annotations.built_in import assertion_on
from cner_model.annotations.schemes import MOST_LABELS, Label, Scheme

KEYS = tuple("1234567890")
_DEFAULTS = {"problem": True, "test": False, "treatment": False}


@dataclass(frozen=True, slots=True)
class StoredLabel:
    id: str
    name: str
    colour: str
    key: str | None
    # Whether its spans take an assertion.
    asserted: bool
    aliases: tuple[str, ...]
    deleted: bool


class LabelSet:
    """Iterates over the labels in use. Removed ones can still be looked up by id."""

    def __init__(self, labels: Iterable[StoredLabel]) -> None:
        self._by_id = {label.id: label for label in labels}
        self._index_names()

    def _index_names(self) -> None:
        live = list(self)
        self._by_name = {alias: label for label in live for alias in label.aliases}
        self._by_name |= {label.name: label for label in live}

    @classmethod
    def read(cls, connection: Connection) -> "LabelSet":
        columns = tables.labels.c
        rows = connection.execute(select(tables.labels).order_by(columns.position, columns.id))
        return cls(
            StoredLabel(r.id, r.name, r.colour, r.key, r.asserted, tuple(r.aliases), r.deleted)
            for r in rows
        )

    def __iter__(self) -> Iterator[StoredLabel]:
        return (label for label in self._by_id.values() if not label.deleted)

    def __getitem__(self, label_id: str) -> StoredLabel:
        return self._by_id[label_id]

    @property
    def scheme(self) -> Scheme:
        labels = tuple(Label(each.name, each.colour, each.key) for each in self)
        return Scheme(labels, (assertion_on(each.name for each in self if each.asserted),))

    def named(self, name: str) -> StoredLabel | None:
        return self._by_name.get(name)

    def like(self, name: str) -> StoredLabel | None:
        """The label in use that has this name, in any case."""
        return next((each for each in self if each.name.casefold() == name.casefold()), None)

    def current_names(self) -> dict[str, str]:
        """Today's name for each earlier one."""
        return {old: label.name for old, label in self._by_name.items() if old != label.name}

    def was_removed(self, name: str) -> bool:
        names = (each for label in self._by_id.values() for each in (label.name, *label.aliases))
        return name not in self._by_name and name in names

    def shown_as(self, label_id: str) -> StoredLabel | None:
        """Itself, or the label that took it in or has its name. None if there is neither."""
        label = self._by_id[label_id]
        if not label.deleted:
            return label
        return next(
            (other for other in self if label.name in other.aliases), self.named(label.name)
        )

    def ids_shown_as(self, label_id: str) -> list[str]:
        """With those of the removed labels whose spans count as this one's."""
        label = self._by_id[label_id]
        return [id for id in self._by_id if id == label_id or self.shown_as(id) is label]

    def free_key(self) -> str | None:
        taken = {label.key for label in self}
        return next((key for key in KEYS if key not in taken), None)

    @property
    def has_room(self) -> bool:
        return sum(1 for _ in self) < MOST_LABELS

    def check_room(self, name: str) -> None:
        if not self.has_room:
            raise EditRefusedError(
                f"The label {name} would be past the limit of {MOST_LABELS} labels a project."
            )

    def add(self, edit: Edit, name: str, *, asserted: bool = False) -> StoredLabel:
        self.check_room(name)
        # From the name, so that two people who add the same label have added one label.
        ids = (uuid5(NAMESPACE_URL, f"cner:label:{name}:{attempt}").hex for attempt in count())
        label_id = next(each for each in ids if each not in self._by_id)
        colour, key = min(PALETTE, key=[label.colour for label in self].count), self.free_key()
        edit.put(
            tables.labels,
            label_id,
            name=name,
            colour=colour,
            key=key,
            position=len(self._by_id),
            asserted=asserted,
            aliases=[],
        )
        label = StoredLabel(label_id, name, colour, key, asserted, (), deleted=False)
        self._by_id[label_id] = self._by_name[name] = label
        return label

    def allow_assertions(self, edit: Edit, label: StoredLabel) -> None:
        edit.put(tables.labels, label.id, asserted=True)
        self._by_id[label.id] = replace(label, asserted=True)
        self._index_names()


def add_default_labels(edit: Edit) -> None:
    labels = LabelSet([])
    for name, asserted in _DEFAULTS.items():
        labels.add(edit, name, asserted=asserted)
