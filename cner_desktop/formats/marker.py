"""The file that says what an export folder's own format cannot."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath

import msgspec

from cner_desktop.formats.annotations.common.spelling import respelt, underscored
from cner_desktop.formats.io.report import FormatError
from cner_model import Document
from cner_model.annotations.schemes import Known


class Entry(msgspec.Struct, omit_defaults=True):
    # Given where the id would not do as a file name.
    id: str | None = None
    # False for model output, which must not come back as a person's work.
    finished: bool = True
    # What it was finished under, as indexes of the marker's `name_sets`.
    label_set: int | None = None
    attribute_set: int | None = None
    relation_set: int | None = None

    @property
    def sets(self) -> tuple[int | None, ...]:
        return self.label_set, self.attribute_set, self.relation_set


class Marker(msgspec.Struct, dict=True):
    # By file name less the extension.
    notes: dict[str, Entry] = {}
    name_sets: list[list[str]] = msgspec.field(default_factory=list, name="label_sets")
    # The SHA-256 of each file as we wrote it, by which it is told from a user's.
    files: dict[str, str] = {}
    # The names and values that the files could not spell, by how they spell them.
    spellings: dict[str, str] = {}

    @classmethod
    def decode(cls, data: bytes) -> "Marker":
        try:
            marker = msgspec.json.decode(data, type=cls)
        except msgspec.DecodeError as error:
            raise FormatError(f"the export marker is damaged: {error}.") from error
        sets = {None, *range(len(marker.name_sets))}
        if not all(sets.issuperset(entry.sets) for entry in marker.notes.values()):
            raise FormatError("the export marker is damaged: it lacks a set of labels.")
        if any(underscored(name) != spelt for spelt, name in marker.spellings.items()):
            raise FormatError("the export marker is damaged: it respells a name as another.")
        return marker

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"

    def record(self, entry: Entry, known: Known) -> None:
        entry.label_set = self._number_for(known.labels)
        entry.attribute_set, entry.relation_set = (
            self._number_for(names) if names else None
            for names in (known.attributes, known.relations)
        )

    def _number_for(self, names: Collection[str]) -> int:
        if (listed := sorted(names)) not in self.name_sets:
            self.name_sets.append(listed)
        return self.name_sets.index(listed)

    @cached_property
    def has_model_output(self) -> bool:
        return not all(entry.finished for entry in self.notes.values())

    @cached_property
    def _file_names(self) -> set[str]:
        return {PurePath(path).name for path in self.files}

    def applied(self, file: PurePath, document: Document) -> Document:
        document = self._with_standing(file, document)
        return respelt(document, self.spellings) if self.spellings else document

    def _with_standing(self, file: PurePath, document: Document) -> Document:
        """Among model output, a file that is not listed may be more of it, renamed or copied in."""
        if file.name in self._file_names and document.made_id:
            document = replace(document, made_id=replace(document.made_id, is_export=True))
        if (entry := self.notes.get(file.stem)) is None:
            is_stranger = self.files and file.name not in self._file_names and self.has_model_output
            return (
                replace(document, finished=False)
                if is_stranger and document.entities is not None
                else document
            )
        if entry.id:
            document = replace(document, id=entry.id, made_id=None)
        if entry.label_set is not None:
            names = (frozenset(() if each is None else self.name_sets[each]) for each in entry.sets)
            document = replace(document, known=Known(*names))
        return document if entry.finished else replace(document, finished=False)
