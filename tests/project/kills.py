"""Kills real processes at random moments of each kind of work, and checks what they leave."""

import multiprocessing
import shutil
import time
from random import Random

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_desktop.jobs.suggesting import suggest_all
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.corpus.importing import Importer
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections, linking
from cner_desktop.project.review.notes import note_ids
from cner_desktop.project.review.review import Review
from cner_desktop.project.review.suggestions import not_run_by
from cner_desktop.project.team import dealing
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.merging.taking_back import take_back
from cner_desktop.project.upkeep.checking import faults_in
from cner_model import Document, Entity, Relation, Tagger
from cner_model.settings import NetworkSettings, TrainingSettings
from cner_model.training.corpus import Corpus
from cner_model.training.job import Run
from cner_model.training.run import train
from tests.project.helpers import add, label_id, review

NOTES, WORDS = 60, 15
TEXT = "rash " * WORDS
SPANS = (Entity(0, 4, "problem", {"assertion": "absent"}), Entity(5, 9, "test", {"side": "left"}))
LINKS = (Relation("TeRP", *reversed(SPANS), {"sure": "no"}),)
RUN = Run(
    corpus=Corpus.of([Document("n", TEXT, SPANS)]),
    start=NetworkSettings(embedders={"words": {"width": 4}}, lstm_width=4, lstm_layers=1),
    settings=TrainingSettings(epochs=3),
    device="cpu",
)


def prepare(folder):
    """A project whose first note is bare, a returned file, and a model."""
    with Project.create(folder / "study.cner", "ana") as project:
        add(
            project,
            Document("bare", TEXT),
            *(Document(f"n{n}", TEXT, SPANS, LINKS) for n in range(NOTES)),
        )
        (handout,) = hand_out(project, {"ben": note_ids(project)[1:]}, folder)
    with Project.open(handout.path.rename(folder / "ben.cner"), "ben") as theirs:
        add(theirs, *(Document(f"n{n}", TEXT, SPANS, LINKS) for n in range(NOTES)))
    train(RUN, folder / "given")


def said(note):
    """Whoever made it, and under whatever ids."""
    entities = tuple((each.key, *each.attributes.items()) for each in note.entities or ())
    return entities, tuple((each.key, *each.attributes.items()) for each in note.relations)


WHOLE = said(Document("n", TEXT, SPANS, LINKS))


def anas(project):
    return export_documents(project, Report(), annotator="ana")


def edit(project, folder, shown):
    """Each word after the first takes three edits: a span, its attribute, and a relation."""
    note, test = review(project, "bare"), label_id(project, "test")
    corrections.mark(note, 0, 4, label_id(project, "problem"))
    shown(1)
    for word in range(1, WORDS):
        corrections.mark(note, 5 * word, 5 * word + 4, test)
        shown(3 * word - 1)
        corrections.set_attribute(note, note.marks[word], "side", "left")
        shown(3 * word)
        linking.link(note, "TeRP", note.marks[word], note.marks[0])
        shown(3 * word + 1)


def edit_holds(project, folder, shown):
    note = Review(project, 1)
    sided = [each for each in note.annotations if "side" in each.attributes]
    assert len(note.annotations) + len(sided) + len(note.relations) in (shown, shown + 1)


def importing(project, folder, shown):
    importer = Importer(project, Report())
    for batch in range(10):
        importer.add([Document(f"{batch}-{n}", TEXT, SPANS, LINKS) for n in range(5)])
        shown(importer.tally.added)


def importing_holds(project, folder, shown):
    notes = list(anas(project))
    assert len(notes) - NOTES in (shown, shown + 5)
    assert len(note_ids(project)) == len(notes) + 1
    assert all(said(note) == WHOLE for note in notes)


def suggest(project, folder, shown):
    suggest_all(project, Tagger.load(folder / "given"), lambda done, total: shown(done))


def suggest_holds(project, folder, shown):
    tagger = Tagger.load(folder / "given")
    assert len(not_run_by(project, str(tagger.description.id))) <= NOTES + 1 - shown
    assert [said(note) for note in anas(project)] == [WHOLE] * NOTES


def merge(project, folder, shown):
    take_back(project, [folder / "ben.cner"], Report(), lambda done, total: shown(done))


def merge_holds(project, folder, shown):
    def bens():
        return [said(note) for note in export_documents(project, Report(), annotator="ben")]

    assert len(bens()) >= shown
    assert set(bens()) <= {WHOLE}
    merge(project, folder, lambda done: None)
    assert bens() == [WHOLE] * NOTES


def create(project, folder, shown):
    """A new project is an empty file taken through every migration."""
    Project.create(folder / "new.cner", "ana").close()
    shown(1)


def create_holds(project, folder, shown):
    if shown or (folder / "new.cner").exists():
        with Project.open(folder / "new.cner", "ana") as made:
            assert (list(faults_in(made)), len(list(made.labels()))) == ([], 3)


def training(project, folder, shown):
    train(RUN, folder / "model")
    shown(1)


def training_holds(project, folder, shown):
    if shown or (folder / "model").exists():
        ours, whole = (next(Tagger.load(folder / each).tag([TEXT])) for each in ("model", "given"))
        assert ours == whole


def export(project, folder, shown):
    (folder / "existing").mkdir()
    for number, name in enumerate(("new", "existing"), 1):
        write_documents(anas(project), folder / name, WRITABLE["brat"], Report())
        shown(number)


def export_holds(project, folder, shown):
    for number, name in enumerate(("new", "existing"), 1):
        report = Report()
        spans = [said(note) for note in read_documents([folder / name], report)]
        assert spans == [WHOLE] * NOTES or (report.faults and shown < number)
        write_documents(anas(project), folder / name, WRITABLE["brat"], Report(), force=True)
    assert list(folder.rglob(".*")) == []


def deal(project, folder, shown):
    hands = dealing.unfinished_hands(project, ["ben"])
    hand_out(project, {"cy": hands["ben"], "di": [1]}, folder / "dealt")
    shown(1)


def deal_holds(project, folder, shown):
    if "cy" not in project.people():
        assert (shown, "di" in project.people()) == (0, False)
        deal(project, folder, lambda done: None)
    files = sorted((folder / "dealt").iterdir())
    assert [path.name for path in files] == ["study - cy.cner", "study - di.cner"]
    merged = take_back(project, files, Report())
    assert [each.notes for each in merged] == [set(), set()]


WORK = {
    work: globals()[f"{work.__name__}_holds"]
    for work in (edit, importing, suggest, merge, create, training, export, deal)
}


def _child(work, folder, link):
    project = Project.open(folder / "study.cner", "ana")
    link.send(0)
    work(project, folder, link.send)
    link.close()
    time.sleep(60)


def _run(work, template, folder, kill_after):
    """Returns how long it worked, and the last thing that it showed as done."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [__name__, "cner_model.network.export", "torch._dynamo", "alembic.command"]
    )
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(template, folder)
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(work, folder, theirs))
    child.start()
    theirs.close()
    shown, began = ours.recv(), time.monotonic()
    if kill_after is not None:
        time.sleep(kill_after)
        child.kill()
    while True:
        try:
            shown = ours.recv()
        except EOFError:
            break
    spent = time.monotonic() - began
    child.kill()
    child.join()
    return spent, shown


def kill_at_random(work, template, folder, kills, seed=0):
    """Until so many kills have come before the work's end. Returns how many were made in all."""
    window, whole = _run(work, template, folder, None)
    assert whole > 0
    random, cut_short, made = Random(seed), 0, 0
    while cut_short < kills:
        assert made < 5 * kills + 20, f"only {cut_short} of {made} kills came in time"
        delay = random.uniform(0, window)
        _, shown = _run(work, template, folder, delay)
        made, cut_short = made + 1, cut_short + (shown < whole)
        # The first run may have been slower than the rest.
        window = window if shown < whole else max(delay, 0.9 * window)
        with Project.open(folder / "study.cner", "ana") as project:
            assert list(faults_in(project)) == []
            WORK[work](project, folder, shown)
    return made
