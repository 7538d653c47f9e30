"""Made `study-0001-*.tar.xz`: a fictional team's files, and what old releases say of them.

It runs on the code of 9a320a5 or 599f151, which both wrote format 0001, and not on today's:

    python make_study_0001.py make FOLDER
    python make_study_0001.py record FOLDER RELEASE
    python make_study_0001.py pack FOLDER

Each release made one study and recorded it. 599f151 also recorded the study of 9a320a5.
"""

import json
import shutil
import sys
import tarfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from cner_desktop.project.backups import make_backup
from cner_desktop.project.importing import Importer, ImportOptions
from cner_desktop.project.split import split_project
from cner_desktop.project.suggestions import save_suggestions
from cner_desktop.project.team.conflicts import conflicts
from cner_model.spans import ASSERTIONS
from sqlalchemy import select

from cner_desktop.formats import Report
from cner_desktop.project import corrections, guide, labels, models, notes, tables
from cner_desktop.project.corpus import export_documents, suggested_documents
from cner_desktop.project.project import Project
from cner_desktop.project.review import Review, comments
from cner_desktop.project.team import dealing
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.project.team.agreement import measure_agreement
from cner_desktop.project.team.audit import audit_trail
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.merging import take_back
from cner_model import Document, Span

HAS_PROPOSALS = find_spec("cner_desktop.project.team.proposals") is not None
(MODEL,) = (Path(__file__).parent / "project-0001").glob("*-files/models/*")
UNMERGED = ("desk", "ben", "di")
TEXT = (
    "😀 No chest pain.\r\nHas a rash and fever today. Gave aspirin 75 mg by mouth. ECG was normal. "
    "Mother had gout. Return if cough worsens. Wheeze on exertion. Left knee may be septic."
)
MORE_LABELS = ("drug", "dose", "route", "site", "sign", "kin", "spare", "idle", "odd", "rare")


def at(words):
    return TEXT.index(words), TEXT.index(words) + len(words)


def span(words, label, assertion=None, score=None):
    return Span(*at(words), label, assertion, score)


def document(number, spans=None):
    """Neighbours share a patient."""
    about = {"patient": f"{number // 2:03}", "meta": {"Ward": "Östra"}}
    return Document(f"n{number}", f"{TEXT} Visit {number}.", spans, **about)


def add(project, *documents, **options):
    Importer(project, Report(), ImportOptions(**options)).run(documents)


def label(project, name):
    return project.labels().named(name).id


def number_of(project, number):
    return notes.note_named(project, f"n{number}")


def note(project, number):
    return Review(project, number_of(project, number))


def on(project, number, words):
    """The note, and what it shows at those words."""
    review = note(project, number)
    return review, next(each for each in review.marks if each[:2] == at(words))


def mark(project, number, **named):
    for words, name in named.items():
        corrections.mark(note(project, number), *at(words), label(project, name))


def finish(project, number, **named):
    mark(project, number, **named)
    review = note(project, number)
    corrections.finish(review, blind=review.dealt_blind)


def merge(project, *paths):
    take_back(project, paths, report := Report())
    assert report.faults == [], report.faults


def settle(project, words, choice):
    (conflict,) = (each for each in conflicts(project) if words in each.question)
    [*conflict.choices.values()][choice]()


def begin(lead):
    problems = ("fever", "chest pain", "septic", "Wheeze", "cough", "gout")
    every = (span(w, "problem", a) for w, a in zip(problems, ASSERTIONS, strict=True))
    add(lead, document(1, tuple(sorted(every, key=lambda each: each.start))))
    for name in MORE_LABELS:
        labels.add_label(lead, name, asserted=name == "sign")
    add(lead, *(document(n, (span("rash", "problem"),)) for n in (2, 3)), annotator="flo")
    add(lead, *map(document, range(4, 25)))
    offered = span("chest pain", "problem", "absent", 0.5), span("aspirin", "drug")
    add(lead, document(25, offered), document(26, offered), arrival="suggestions")
    model = models.import_model(lead, MODEL)
    models.use_model(lead, model)
    found = [
        span("chest pain", "problem", "absent", 0.97),
        span("rash", "problem", "present", 0.8),
        span("fever", "sign", "possible", 1 / 3),
        span("aspirin", "drug", None, 0.9),
        span("ECG", "test", None, 0.6),
        span("knee", "site", None, 0.4),
    ]
    save_suggestions(lead, model.id, {number_of(lead, n): found for n in range(4, 23)})
    guide.write_guide(lead, "# Our guide\n\nMark the whole phrase.\n")


def work_alone(lead):
    review, pain = on(lead, 4, "chest pain")
    corrections.accept(review, [pain])
    corrections.relabel(*on(lead, 4, "rash"), label(lead, "sign"))
    corrections.set_assertion(*on(lead, 4, "fever"), "conditional")
    corrections.resize(*on(lead, 4, "knee"), *at("Left knee"))
    corrections.remove(*on(lead, 4, "ECG"))
    lead.undo()
    lead.redo()
    mark(lead, 4, mouth="route", Mother="kin", normal="spare", today="odd")
    lead.undo()
    corrections.finish(note(lead, 4), accept_open=True)
    corrections.accept(note(lead, 25), [on(lead, 25, "chest pain")[1]])
    corrections.set_flag(note(lead, 25), True)
    comments.add_comment(lead, number_of(lead, 4), "Ask the ward — twice")
    finish(lead, 5, rash="problem")
    comments.add_comment(lead, number_of(lead, 5), "Wrong patient")
    notes.remove_note(lead, number_of(lead, 5))
    labels.rename_label(lead, label(lead, "kin"), "relative")
    labels.merge_labels(lead, label(lead, "route"), label(lead, "dose"))
    labels.remove_label(lead, label(lead, "spare"))
    # Its spans keep the assertions that they have.
    labels.set_label_asserted(lead, label(lead, "sign"), False)
    labels.set_label_asserted(lead, label(lead, "test"), True)


def deal(lead, folder):
    sighted, blind = {"ben": range(6, 12), "di": (11, 12, 13)}, {"cy": range(6, 11), "ed": (14, 10)}
    for hands in (sighted, blind):
        hands = {name: [number_of(lead, n) for n in some] for name, some in hands.items()}
        for each in hand_out(lead, hands, folder / "out", blind="cy" in hands):
            each.path.rename(folder / f"{each.person}.cner")
            if each.model_folder:
                each.model_folder.rename(folder / f"{each.person}.cner-files")
    shutil.rmtree(folder / "out")


def work_as_ben(ben):
    for number in (6, 7, 8):
        corrections.remove(*on(ben, number, "knee"))
        corrections.finish(note(ben, number), accept_open=True)
    finish(ben, 9, gout="problem")
    finish(ben, 10, gout="problem")
    comments.add_comment(ben, number_of(ben, 6), "Is an ECG a test?")
    for name in ("allergy", "device", "diet"):
        labels.add_label(ben, name, asserted=name != "diet")
    finish(ben, 8, Wheeze="allergy", mouth="device", exertion="diet")
    for name in ("drug", "dose", "site"):
        labels.set_label_asserted(ben, label(ben, name), True)
    labels.set_label_asserted(ben, label(ben, "test"), False)
    labels.rename_label(ben, label(ben, "treatment"), "therapy")
    labels.recolour_label(ben, label(ben, "relative"), "#123456")
    labels.remove_label(ben, label(ben, "idle"))
    guide.write_guide(ben, "# Our guide\n\nMark the head word.\n")
    add(ben, document(40, (span("cough", "problem", "hypothetical"),)))


def work_as_cy(cy):
    for number in (6, 7, 8):
        mark(cy, number, rash="problem", aspirin="drug", gout="problem", ECG="test")
        corrections.set_assertion(*on(cy, number, "rash"), "possible" if number > 6 else "present")
        finish(cy, number)
    finish(cy, 9, gout="problem")
    corrections.set_flag(note(cy, 7), True)
    comments.add_comment(cy, number_of(cy, 7), "Unsure of the rash")
    guide.write_guide(cy, "# Our guide\n\nMark every mention.\n")
    notes.remove_note(cy, number_of(cy, 10))


def work_as_di(di):
    corrections.finish(note(di, 12), accept_open=True)
    corrections.remove(*on(di, 13, "rash"))
    finish(di, 11, cough="problem", normal="odd")
    labels.set_label_asserted(di, label(di, "relative"), True)
    labels.merge_labels(di, label(di, "odd"), label(di, "sign"))
    comments.add_comment(di, number_of(di, 13), "Half done")


def adjudicate(lead):
    for number, decisions in ((6, 99), (7, 2)):
        for step in range(decisions):
            review = Adjudication(lead, number_of(lead, number))
            if not review.open_suggestions:
                corrections.finish(review)
                break
            if step % 2:
                corrections.remove(review, review.open_suggestions[0])
            else:
                corrections.accept(review, review.open_suggestions[:1])


def before_parting(lead):
    for number in (15, 16, 17):
        corrections.accept(note(lead, number), [on(lead, number, "rash")[1]])
    corrections.remove(*on(lead, 18, "fever"))
    comments.add_comment(lead, number_of(lead, 18), "Seen by the night team")


def work_apart(copy, is_laptop):
    """Each step clashes with the same step in the other copy."""
    for number in (15, 16):
        corrections.set_assertion(*on(copy, number, "rash"), "absent" if is_laptop else None)
    if is_laptop:
        finish(copy, 17, cough="problem")
        finish(copy, 19, today="rare")
        notes.remove_note(copy, number_of(copy, 22))
    else:
        finish(copy, 17, gout="problem")
        labels.remove_label(copy, label(copy, "rare"))
        add(copy, document(22, (span("gout", "problem"),)), annotator="flo")
    eighteen = number_of(copy, 18)
    with copy.edit("Undo: Reject a suggestion") as edit:
        query = select(tables.rejections.c.id).filter_by(note_id=eighteen)
        edit.delete_all(tables.rejections, edit.connection.scalars(query).all())
    if is_laptop:
        copy.undo()
    comments.delete_comment(copy, eighteen, comments.comments_on(copy, eighteen)[0].id)
    if is_laptop:
        copy.undo()
    notes.remove_note(copy, number_of(copy, 20))
    if not is_laptop:
        copy.undo()
    for name in ("problem", "sign"):
        labels.recolour_label(copy, label(copy, name), "#AA0000" if is_laptop else "#0000AA")
    labels.set_label_asserted(copy, label(copy, "sign"), is_laptop)
    guide.write_guide(copy, f"# Our guide\n\nWritten on the {'laptop' if is_laptop else 'ward'}.\n")


def make(folder):
    def opened(name):
        return Project.open(folder / f"{name}.cner", "ana")

    with Project.create(folder / "lead.cner", "ana") as lead:
        begin(lead)
        work_alone(lead)
        deal(lead, folder)
        for name, work in (("ben", work_as_ben), ("cy", work_as_cy), ("di", work_as_di)):
            with opened(name) as theirs:
                work(theirs)
        merge(lead, folder / "ben.cner", folder / "cy.cner")
        if HAS_PROPOSALS:
            for words in ("label allergy", "assertions on the label drug"):
                settle(lead, words, 1)
            for words in ("label device", "on the label dose", "on the label test", "colour"):
                settle(lead, words, 0)
            settle(lead, "cy proposes to change the guide", 0)
            dealing.excuse(lead, "ed")
        adjudicate(lead)
        split_project(lead, Report())
        before_parting(lead)
        lead.database.copy_to(folder / "laptop.cner")
        with opened("laptop") as laptop:
            work_apart(laptop, is_laptop=True)
        work_apart(lead, is_laptop=False)
        merge(lead, folder / "laptop.cner")
        settle(lead, "n16: ana's span", 1)
        settle(lead, "label problem was changed", 0)
        lead.database.copy_to(folder / "desk.cner")
        finish(lead, 23, fever="problem")
        make_backup(lead.database)
    with opened("desk") as desk:
        finish(desk, 24, cough="problem")
    with opened("ben") as ben:
        finish(ben, 11, cough="problem")
    for copy in ("desk", "laptop"):
        shutil.copytree(folder / "lead.cner-files/models", folder / f"{copy}.cner-files/models")


def documents(found):
    return {
        each.id: {
            "text": each.text,
            "patient": each.patient,
            "meta": each.meta,
            "spans": sorted([s.start, s.end, s.label, s.assertion, s.score] for s in each.spans),
            "known": each.known_labels and sorted(each.known_labels),
        }
        for each in found
    }


def on_screen(review):
    marks = (
        [m.start, m.end, review.labels[m.label_id].name, m.assertion, m.score, m.is_confirmed]
        for m in review.marks
    )
    standing = [review.status, review.flagged, review.dealt_blind]
    return [*standing, sorted(marks, key=lambda each: each[:3])]


def account(project):
    ids = notes.note_ids(project)
    names = {id: row.name for id, row in notes.note_rows(project, ids).items()}
    with project.read() as connection:
        query = select(tables.reviews.c.annotator).filter_by(deleted=False)
        people = sorted(set(connection.scalars(query)))
        split = connection.execute(select(tables.splits)).all()
    return {
        "labels": [[e.name, e.colour, e.key, e.asserted, e.aliases] for e in project.labels()],
        "guide": guide.read_guide(project),
        "finished": {
            p: documents(export_documents(project, Report(), annotator=p)) for p in people
        },
        "on screen": {
            p: {names[id]: on_screen(Review(project, id, annotator=p)) for id in ids}
            for p in people
        },
        "gold": documents(export_documents(project, Report())),
        "suggested": documents(suggested_documents(project)),
        "comments": {
            names[id]: [each[1:] for each in comments.comments_on(project, id, everyone=True)]
            for id in ids
        },
        "agreement": measure_agreement(project).as_dict(),
        "conflicts": [
            [each.question, getattr(each, "effect", ""), list(each.choices)]
            for each in conflicts(project)
        ],
        "models": [each.name for each in models.list_models(project)],
        "model in use": models.current_model(project).name,
        "held out": {names[id]: side for id, side in split if id in names},
        "audit": list(audit_trail(project)),
    }


@contextmanager
def spare_lead(folder):
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch) / "study")
        with Project.open(copy / "lead.cner", "ana") as lead:
            yield lead


def record(folder, release):
    said = {}
    for path in sorted(folder.glob("*.cner")):
        with Project.open(path, "ana", read_only=True) as project:
            said[path.stem] = account(project)
    if HAS_PROPOSALS:
        with spare_lead(folder) as lead:
            merge(lead, *(folder / f"{name}.cner" for name in UNMERGED))
            said["all merged"] = account(lead)
        for name, choice in (("first choices", 0), ("last choices", -1)):
            with spare_lead(folder) as lead:
                while left := conflicts(lead):
                    [*left[0].choices.values()][choice]()
                said[name] = account(lead)
    (folder / f"said-by-{release}.json").write_text(json.dumps(said), "utf-8")


def pack(folder):
    def anonymous(member):
        """The model's files are left out, as they are in the repository already."""
        if member.isfile() and MODEL.name in member.name:
            return None
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    with tarfile.open(Path(__file__).with_name(f"{folder.name}.tar.xz"), "x:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name, filter=anonymous)


if __name__ == "__main__":
    step, folder, *more = sys.argv[1:]
    {"make": make, "record": record, "pack": pack}[step](Path(folder), *more)
