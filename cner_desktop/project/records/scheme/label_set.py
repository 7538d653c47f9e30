"""A project's labels, and how a name from a file or a model finds its label."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from uuid import NAMESPACE_URL, uuid5

from sqlalchemy import Connection, select

from cner_desktop.palette import spare_colour
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records.changes import HIDDEN_LABELS
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.storage import tables
from cner_model.annotations.scheme_files import LABEL_KEYS
from cner_model.annotations.schemes import MOST_LABELS, Label


@dataclass(frozen=True, slots=True)
class StoredLabel:
    id: str
    name: str
    colour: str
    key: str | None
    # The names of those that it takes.
    attributes: tuple[str, ...]
    aliases: tuple[str, ...]
    deleted: bool
    # From the places that offer labels, in this file. Its spans are shown as ever.
    hidden: bool = False


class LabelSet:
    """Iterates over the labels in use. Removed ones can still be looked up by id."""

    def __init__(self, labels: Iterable[StoredLabel]) -> None:
        self._by_id = {label.id: label for label in labels}
        live = list(self)
        self._by_name = {alias: label for label in live for alias in label.aliases}
        self._by_name |= {label.name: label for label in live}

    @classmethod
    def read(cls, connection: Connection) -> "LabelSet":
        columns = tables.labels.c
        hidden = connection.scalar(select(tables.state.c.value).filter_by(id=HIDDEN_LABELS)) or ()
        rows = connection.execute(select(tables.labels).order_by(columns.position, columns.id))
        return cls(
            StoredLabel(
                r.id,
                r.name,
                r.colour,
                r.key,
                tuple(r.attributes),
                tuple(r.aliases),
                r.deleted,
                r.id in hidden,
            )
            for r in rows
        )

    def __iter__(self) -> Iterator[StoredLabel]:
        return (label for label in self._by_id.values() if not label.deleted)

    def __getitem__(self, label_id: str) -> StoredLabel:
        return self._by_id[label_id]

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

    def id_shown(self, label_id: str) -> str | None:
        """Also None for a label that was added after these were read."""
        label = self.shown_as(label_id) if label_id in self._by_id else None
        return label.id if label else None

    def name_shown(self, label_id: str) -> str | None:
        label = self.shown_as(label_id)
        return label.name if label else None

    def ids_shown_as(self, label_id: str) -> list[str]:
        """With those of the removed labels whose spans count as this one's."""
        label = self._by_id[label_id]
        return [id for id in self._by_id if id == label_id or self.shown_as(id) is label]

    def free_key(self, awaited: Iterable[Label] = ()) -> str | None:
        taken = {label.key for label in self} | {label.key for label in awaited}
        return next((key for key in LABEL_KEYS if key not in taken), None)

    @property
    def has_room(self) -> bool:
        return sum(1 for _ in self) < MOST_LABELS

    def check_room(self, name: str) -> None:
        if not self.has_room:
            raise EditRefusedError(
                f"The label {name} would be past the limit of {MOST_LABELS} labels a project."
            )

    def add(self, edit: Edit, wanted: Label, awaited: Sequence[Label] = ()) -> StoredLabel:
        """With its own colour and key if it has them, and the key is free.

        Otherwise with ones that no label has, and none of those `awaited` asks for.
        """
        name = wanted.name
        self.check_room(name)
        # From the name, so that two people who add the same label have added one label.
        ids = (uuid5(NAMESPACE_URL, f"cner:label:{name}:{attempt}").hex for attempt in count())
        label_id = next(each for each in ids if each not in self._by_id)
        taken = [label.colour for label in self] + [each.colour for each in awaited if each.colour]
        colour = wanted.colour or spare_colour(taken)
        is_free = wanted.key and all(label.key != wanted.key for label in self)
        key = wanted.key if is_free else self.free_key(awaited)
        edit.put(
            tables.labels,
            label_id,
            name=name,
            colour=colour,
            key=key,
            position=len(self._by_id),
            attributes=[],
            aliases=[],
        )
        label = StoredLabel(label_id, name, colour, key, (), (), deleted=False)
        self._by_id[label_id] = self._by_name[name] = label
        return label

    def set_attributes(self, edit: Edit, label_id: str, names: Iterable[str]) -> None:
        attributes = tuple(sorted(set(names)))
        if attributes != (label := self._by_id[label_id]).attributes:
            edit.put(tables.labels, label_id, attributes=list(attributes))
            self._by_id[label_id] = label = replace(label, attributes=attributes)
            self._by_name |= {
                name: label for name, old in self._by_name.items() if old.id == label_id
            }
