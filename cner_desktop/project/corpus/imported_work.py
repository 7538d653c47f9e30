"""Stores imported spans as a person's work, and never over other work unasked."""

from collections.abc import Iterable
from functools import cache

from sqlalchemy import select

from cner_desktop.formats import Report
from cner_desktop.project.corpus.note_placing import Placed
from cner_desktop.project.corpus.whole_work import Work
from cner_desktop.project.names import AGREED, GOLD, checked_name, spelt_as_in
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit, Mode
from cner_desktop.project.records.known_labels import ids_in, stored_form
from cner_desktop.project.records.label_set import LabelSet
from cner_desktop.project.review.review import Origin, Status, review_id
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks, new_id
from cner_desktop.project.storage.tables import Row
from cner_model import CnerError, Document, Entity

# Each span's assertion, by its start, end and label's id.
_Spans = dict[tuple[int, int, str], str | None]
THERE_ALREADY = "Notes that were in the project already"


class WorkImporter:
    def __init__(
        self, project: Project, report: Report, *, annotator: str | None, replace: bool
    ) -> None:
        self._project, self._report = project, report
        self._annotator, self._replace = annotator, replace
        self._people = [*project.people(), project.user]
        # Whether a version was refused because the person has other spans on the note.
        self.has_clashed = False
        self._labels_met: set[str] = set()
        # The reviews whose file does not say which labels they were finished under, by those that
        # they are stored with.
        self._reviews: dict[tuple[str, ...], list[str]] = {}

    def begin(self, edit: Edit, labels: LabelSet) -> None:
        """For each transaction."""
        self._edit, self._labels = edit, labels
        self._stored_labels = cache(self._store_labels)

    def add(self, placed: Placed) -> bool:
        """Returns whether anything changed. Raises `CnerError` where it would take other work."""
        note, document, is_new = placed
        named, wanted = self._name_in(document), self._keyed(document.entities or ())
        annotator = named or self._project.user
        reviews, spans = ({}, {}) if is_new else self._work_on(note.id)
        others = [
            name
            for name, row in reviews.items()
            if name != annotator and row["status"] != Status.NEW
        ]
        if others and not named and _is_our_export(document):
            if not any(_say_the_same(_keys_of(spans.get(name, [])), wanted) for name in reviews):
                raise CnerError(
                    f"it was exported from a project, and the work of {' and '.join(others)} here "
                    "differs from it. To put it beside that work, give it a name (--annotator)."
                )
            self._report.notice(THERE_ALREADY)
            return False

        review, held = reviews.get(annotator), spans.get(annotator, [])
        standing = self._standing(document)
        is_same = _say_the_same(_keys_of(held), wanted)
        adds_nothing = standing["status"] == Status.NEW or (
            is_same and review and review["status"] in (standing["status"], Status.FINISHED)
        )
        if review and adds_nothing:
            self._report.notice(THERE_ALREADY, count=not isinstance(document, Work))
            self._follow(document, review["id"], review["known_labels"], wanted)
            return False
        if not is_same and (held or (review and review["status"] != Status.NEW)):
            self._check_replacing(note.name, annotator)

        owner = {"note_id": note.id, "annotator": annotator}
        if not is_same:
            self._put_spans(owner, held, wanted)
        if isinstance(document, Work) and not review:
            rejected = (_span_row(owner, key) for key in self._keyed(document.rejected))
            self._edit.put_all(tables.rejections, rejected)
        id = review_id(note.uuid, annotator)
        self._edit.put(tables.reviews, id, **owner, **standing, deleted=False)
        self._follow(document, id, standing.get("known_labels"), wanted)
        if named not in (None, self._project.user) and not (
            self._annotator or isinstance(document, Work)
        ):
            self._report.notice("Notes whose labels are kept under their annotator's name", named)
        return True

    def share_late_labels(self, action: str) -> None:
        """A label first met late in an import was known to the annotator of its early notes too."""
        for stored, review_ids in self._reviews.items():
            with self._project.read() as connection:
                known = ids_in(connection, stored)
            for some in () if known >= self._labels_met else chunks(review_ids):
                with self._project.edit(action, mode=Mode.FINAL) as edit:
                    edit.changes_everything = True
                    widened = stored_form(edit, known | self._labels_met)
                    edit.put_all(
                        tables.reviews, ({"id": id, "known_labels": widened} for id in some)
                    )

    def _name_in(self, document: Document) -> str | None:
        """A name that stands for the gold version is nobody's, unless a project gives it."""
        if isinstance(document, Work) and document.annotator == GOLD:
            return GOLD
        given = None if document.annotator in (GOLD, AGREED) else document.annotator
        if (typed := self._annotator or given) is None:
            return None
        if (
            name := spelt_as_in(self._people, checked_name(typed))
        ) not in self._people and not isinstance(document, Work):
            # Two spellings in one project have each their own work, and must stay two.
            self._people.append(name)
        return name

    def _keyed(self, spans: Iterable[Entity]) -> _Spans:
        return {
            (span.start, span.end, label.id): span.assertion
            for span in spans
            if (label := self._labels.named(span.label))
        }

    def _work_on(self, note_id: int) -> tuple[dict[str, Row], dict[str, list[Row]]]:
        """The reviews and the spans, by annotator."""
        reviews, spans = (
            self._edit.connection.execute(select(table).filter_by(note_id=note_id, deleted=False))
            .mappings()
            .all()
            for table in (tables.reviews, tables.annotations)
        )
        theirs: dict[str, list[Row]] = {}
        for row in spans:
            label = self._labels.shown_as(row["label_id"]) or self._labels[row["label_id"]]
            theirs.setdefault(row["annotator"], []).append({**row, "label_id": label.id})
        return {row["annotator"]: dict(row) for row in reviews}, theirs

    def _standing(self, document: Document) -> Row:
        standing: Row = {"status": Status.FINISHED}
        if isinstance(document, Work):
            standing = {name: getattr(document, name) for name in ("status", "flagged", "blind")}
            standing |= {"assigned": True} if document.assigned else {}
        if standing["status"] == Status.FINISHED:
            standing["known_labels"] = self._stored_labels(
                document.known.labels if document.known else None
            )
        return standing

    def _store_labels(self, names: frozenset[str] | None) -> list[str]:
        labels = self._labels if names is None else filter(None, map(self._labels.named, names))
        return stored_form(self._edit, {label.id for label in labels})

    def _check_replacing(self, note: str, annotator: str) -> None:
        if not self._replace:
            self.has_clashed = True
            raise CnerError(
                f"{annotator} has other work on it in this project, so the file's labels were not "
                "taken. Import them under another name (--annotator), or in its place (--replace)."
            )
        self._report.notice("Notes whose labels were replaced", note)

    def _put_spans(self, owner: Row, held: list[Row], wanted: _Spans) -> None:
        stale = [row["id"] for row in held if wanted.get(_key(row), "") != row["assertion"]]
        self._edit.delete_all(tables.annotations, stale)
        self._edit.put_all(
            tables.annotations,
            (
                _span_row(owner, key) | {"assertion": assertion, "origin": Origin.IMPORTED}
                for key, assertion in wanted.items() - _keys_of(held).items()
            ),
        )

    def _follow(self, document: Document, id: str, known: list[str] | None, spans: _Spans) -> None:
        if document.known is None and not isinstance(document, Work):
            self._labels_met.update(label_id for _, _, label_id in spans)
            self._reviews.setdefault(tuple(known or ()), []).append(id)


def _is_our_export(document: Document) -> bool:
    return document.annotator in (GOLD, AGREED) or document.known is not None


def _say_the_same(held: _Spans, arriving: _Spans) -> bool:
    """A format that has no place for assertions says nothing against those that are held."""
    return held == arriving or (held.keys() == arriving.keys() and not any(arriving.values()))


def _key(row: Row) -> tuple[int, int, str]:
    return row["start"], row["end"], row["label_id"]


def _keys_of(rows: list[Row]) -> _Spans:
    return {_key(row): row["assertion"] for row in rows}


def _span_row(owner: Row, key: tuple[int, int, str]) -> Row:
    return {"id": new_id(), **owner, **dict(zip(("start", "end", "label_id"), key, strict=True))}
