"""The studies that `released/make_study_0001.py` made, and today's account of them."""

import json
import re
import shutil
import sqlite3
import tarfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import select

from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents, suggested_documents
from cner_desktop.project.corpus.models import current_model, list_models
from cner_desktop.project.review import comments, notes
from cner_desktop.project.review.review import Review
from cner_desktop.project.scheme.guide import read_guide
from cner_desktop.project.storage import tables
from cner_desktop.project.team.agreement import measure_agreement
from cner_desktop.project.team.audit import audit_trail
from cner_desktop.project.team.merging.conflicts import conflicts

RELEASED = Path(__file__).parents[1] / "released"
RELEASES = FIRST, LAST = "9a320a5", "599f151"
_MODELS = RELEASED / "project-0001/study.cner-files/models"


def unpack(release, folder):
    with tarfile.open(RELEASED / f"study-0001-{release}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    for model in list(folder.glob("*-files/models/*")):
        shutil.copytree(_MODELS / model.name, model, dirs_exist_ok=True)
    # Backups are ordered and thinned by their names, so these are always from an hour ago.
    for number, backup in enumerate(sorted(folder.glob("*-files/backups/*"))):
        made = datetime.now(UTC) - timedelta(hours=1, minutes=-number)
        reason = backup.name.partition("-")[2]
        backup.rename(backup.with_name(f"{made:%Y%m%dT%H%M%S%f}-{reason}"))
    return folder


def said_by(release, study, about):
    """In today's words."""
    said = json.loads((study / f"said-by-{release}.json").read_text("utf-8"))[about]
    said["conflicts"] = sorted(
        [_reworded(question), effect, list(map(_reworded, choices))]
        for question, effect, choices in said["conflicts"]
    )
    return said


_REWORDINGS = {
    r"assertions on the label": "assertion on the label",
    r"removed in one copy, and has spans from another: 1": "removed, but has 1 span",
    r"^(“\w+”) as sign \(": r"rejected sign \1 (",
    r"^(“\w+”) as (\w+)": r"\2 \1",
    r"^(finished|started|new)": r"ana: \1",
    r"^(\w+), (#\w+, key \w+(, takes assertion)?)s? \(": r"label \1 (\2) (",
}


def _reworded(words):
    for old, new in _REWORDINGS.items():
        words = re.sub(old, new, words)
    return words


def account(project):
    ids, people = notes.note_ids(project), _people(project)
    names = {id: row.name for id, row in notes.note_rows(project, ids).items()}
    with project.read() as connection:
        split = connection.execute(select(tables.splits)).all()
    said = {
        "labels": [
            [each.name, each.colour, each.key, each.attributes == ("assertion",), each.aliases]
            for each in project.labels()
        ],
        "guide": read_guide(project),
        "finished": {
            name: _documents(export_documents(project, Report(), annotator=name)) for name in people
        },
        "on screen": {
            name: {names[id]: _on_screen(Review(project, id, annotator=name)) for id in ids}
            for name in people
        },
        "gold": _documents(export_documents(project, Report())),
        "suggested": _documents(suggested_documents(project)),
        "comments": {
            names[id]: [each[1:4] for each in comments.comments_on(project, id, everyone=True)]
            for id in ids
        },
        "agreement": _less_new_figures(measure_agreement(project).as_dict()),
        "conflicts": sorted([c.question, c.effect, list(c.choices)] for c in conflicts(project)),
        "models": [each.name for each in list_models(project)],
        "model in use": current_model(project).name,
        "held out": {names[id]: side for id, side in split if id in names},
        "audit": [
            each._replace(details=_as_audited(each.details)) for each in audit_trail(project)
        ],
    }
    return json.loads(json.dumps(said))


def _people(project):
    query = select(tables.reviews.c.annotator).filter_by(deleted=False)
    with project.read() as connection:
        return sorted(set(connection.scalars(query)))


def _span(entity, label):
    return [entity.start, entity.end, label, entity.attributes.get("assertion"), entity.score]


def _documents(found):
    return {
        each.id: {
            "text": each.text,
            "patient": each.patient,
            "meta": each.meta,
            "spans": sorted(_span(entity, entity.label) for entity in each.entities),
            "known": each.known and sorted(each.known.labels),
        }
        for each in found
    }


def _on_screen(review):
    marks = ([*_span(m, review.labels[m.label].name), m.is_confirmed] for m in review.marks)
    standing = [review.status, review.flagged, review.dealt_blind]
    return [*standing, sorted(marks, key=lambda each: each[:3])]


def _less_new_figures(figures):
    if isinstance(figures, list):
        return list(map(_less_new_figures, figures))
    if not isinstance(figures, dict):
        return figures
    new = ("attributes", "relation_f1", "relations", "measures", "confusion")
    return {name: _less_new_figures(each) for name, each in figures.items() if name not in new}


def _as_audited(details):
    """The old trail did not say whether a label takes assertions."""
    changes = (each.split(" → ") for each in details.replace(", takes assertion", "").split("; "))
    return "; ".join(" → ".join(sides) for sides in changes if len({*sides}) == len(sides))


def contents(path):
    """Every table's definition and rows, as SQLite holds them."""
    with closing(sqlite3.connect(path)) as file:
        defined = file.execute("SELECT name, type, sql FROM sqlite_master").fetchall()
        return {
            name: (sql, file.execute(f"SELECT * FROM {name}").fetchall() if type == "table" else ())
            for name, type, sql in defined
        }


def format_of(path):
    with closing(sqlite3.connect(path)) as file:
        return file.execute("SELECT version_num FROM alembic_version").fetchone()[0]
