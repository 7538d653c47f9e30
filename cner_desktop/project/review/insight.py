"""How the work on show stands, and what its annotators made of the model's suggestions."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sqlalchemy import func, select

from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.records.scheme.label_set import LabelSet
from cner_desktop.project.review.notes import note_rows, note_texts
from cner_desktop.project.review.review import Origin, Status
from cner_desktop.project.review.search import MOST_HITS, Hit, hit_in
from cner_desktop.project.review.shown import is_shown
from cner_desktop.project.storage import tables
from cner_model.text.phrases import REMEMBERED


class Fate(StrEnum):
    ACCEPTED = "accepted"
    BULK = "accepted in bulk"
    EDGE_MOVED = "edge moved"
    RELABELLED = "relabelled"
    REJECTED = "rejected"
    MISSED = "missed"


ERRORS = (Fate.EDGE_MOVED, Fate.RELABELLED, Fate.REJECTED, Fate.MISSED)


@dataclass
class Insight:
    # Notes finished by the end of each day on which one was, in UTC.
    finished_by_day: dict[str, int] = field(default_factory=dict)
    concepts: Counter[str] = field(default_factory=Counter)
    fates: Counter[Fate] = field(default_factory=Counter)
    # The latest places of each kind of error.
    errors: dict[Fate, list[Hit]] = field(default_factory=dict)


def gather_insight(project: Project) -> Insight:
    insight, labels = Insight(), project.labels()
    finished = 0
    for day, count in _finished_each_day(project):
        insight.finished_by_day[day] = finished = finished + count
    latest: dict[Fate, list[Any]] = {fate: [] for fate in ERRORS}
    judged = []
    is_of_gold = project.view is not None and project.view.person is None
    for row in _decisions(project, tables.entities):
        # Gold holds nothing of a label that is only proposed.
        if not is_of_gold or labels.name_shown(row.label_id):
            insight.concepts[row.label_id] += 1
        judged.append((_fate(row, labels), row))
    judged += [
        (Fate.REJECTED, row)
        for row in _decisions(project, tables.rejections)
        if row.suggested and row.suggested["model_id"] != REMEMBERED
    ]
    for fate, row in judged:
        # An adjudicator chooses among people's spans, which says nothing of the model's.
        if fate is not None and row.annotator != GOLD:
            insight.fates[fate] += 1
            if fate in latest and len(latest[fate]) < MOST_HITS:
                latest[fate].append(row)
    insight.errors = {fate: _hits(project, labels, rows) for fate, rows in latest.items()}
    return insight


def _finished_each_day(project: Project) -> list[Any]:
    day = func.substr(tables.reviews.c.changed_at, 1, len("2000-01-01"))
    query = select(day, func.count()).select_from(tables.reviews)
    query = query.filter_by(status=Status.FINISHED).where(is_shown(tables.reviews, project))
    query = query.join(tables.notes).where(~tables.notes.c.removed).group_by(day).order_by(day)
    with project.read() as connection:
        return list(connection.execute(query))


def _decisions(project: Project, table: Any) -> list[Any]:
    """Newest first, each with whether its annotator had suggestions to go by."""
    reviews = tables.reviews.c
    theirs = (reviews.note_id == table.c.note_id) & (reviews.annotator == table.c.annotator)
    aided = (tables.runs.c.note_id.is_not(None) & ~reviews.blind).label("aided")
    wanted = ("note_id", "annotator", "start", "end", "label_id", "suggested", "origin")
    query = (
        select(*(each for each in table.c if each.name in wanted), aided)
        .select_from(table.join(tables.notes).join(tables.reviews, theirs))
        .outerjoin(tables.runs, tables.runs.c.note_id == table.c.note_id)
        .where(is_shown(table, project), ~tables.notes.c.removed)
        .order_by(table.c.changed_at.desc())
    )
    with project.read() as connection:
        return list(connection.execute(query))


def _fate(annotation: Any, labels: LabelSet) -> Fate | None:
    source = annotation.suggested
    if source is None:
        is_by_hand = annotation.origin in (Origin.MARKED, Origin.PROPAGATED)
        return Fate.MISSED if is_by_hand and annotation.aided else None
    if source["model_id"] == REMEMBERED:
        return Fate.MISSED if annotation.aided else None
    if labels.shown_as(source["label_id"]) != labels.shown_as(annotation.label_id):
        return Fate.RELABELLED
    if (source["start"], source["end"]) != (annotation.start, annotation.end):
        return Fate.EDGE_MOVED
    return Fate.BULK if annotation.origin == Origin.BULK else Fate.ACCEPTED


def _hits(project: Project, labels: LabelSet, rows: list[Any]) -> list[Hit]:
    ids = sorted({row.note_id for row in rows})
    texts, notes = note_texts(project, ids), note_rows(project, ids)
    hits = []
    for row in rows:
        text, source = texts[row.note_id], row.suggested
        remark = labels[row.label_id].name
        if source and (source["start"], source["end"]) != (row.start, row.end):
            remark += f", was “{' '.join(text[source['start'] : source['end']].split())}”"
        elif source and source["label_id"] != row.label_id:
            remark += f", was {labels[source['label_id']].name}"
        place = Place(row.note_id, row.start, row.end)
        hits.append(hit_in(text, place, notes[row.note_id].name, remark))
    return hits
