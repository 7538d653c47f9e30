import shutil
from collections import Counter
from contextlib import ExitStack
from itertools import combinations, pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, f1_score
from sqlalchemy import select

from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.records.kinds import KIND_OF
from cner_desktop.project.review import corrections, linking
from cner_desktop.project.review.comments import add_comment, comments_on
from cner_desktop.project.review.notes import note_ids, remove_note
from cner_desktop.project.scheme import labels
from cner_desktop.project.scheme.guide import read_guide, write_guide
from cner_desktop.project.scheme.setting import add_to_scheme
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.backups import list_backups
from cner_desktop.project.team import dealing
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.project.team.agreement import measure_agreement
from cner_desktop.project.team.audit import audit_trail
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.merging.conflicts import conflicts
from cner_desktop.project.team.merging.taking_back import take_back
from cner_model import Document, Entity, Relation, Scheme
from cner_model.annotations.schemes import Attribute
from tests.project.helpers import add, label_id, marked, merge, review

TEXT = "rash gout cold mole cyst"


def state(project):
    with project.read() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(select(table))))
            for table in (*KIND_OF, tables.rivals, tables.notes, tables.note_texts)
        }


@pytest.fixture
def dealt(project, tmp_path):
    """Ben's file, which holds the note "a" and not "secret"."""
    add(project, Document("a", TEXT), Document("secret", "Zebra fever", patient="Zebedee"))
    write_guide(project, "Our guide")
    (handout,) = hand_out(project, {"ben": [1]}, tmp_path / "out")
    return handout.path


@given(st.integers(0, 40), st.integers(2, 5), st.floats(0, 1))
def test_dealing_is_even_and_leaves_no_note_out(count, people, twice):
    candidates = [dealing.Dealable(number, 100, frozenset()) for number in range(count)]
    hands = dealing.deal(candidates, "abcde"[:people], twice=twice)
    takers = Counter(note for hand in hands.values() for note in hand)
    sizes = [len(hands.get(name, ())) for name in "abcde"[:people]]
    assert sorted(takers) == list(range(count))
    assert abs(list(takers.values()).count(2) - twice * count) <= 1
    assert max(sizes) - min(sizes) <= 1


def test_a_handed_out_file_holds_no_trace_of_other_notes(dealt):
    assert not any(word in dealt.read_bytes().lower() for word in (b"secret", b"zeb"))
    with Project.open(dealt, "whoever") as theirs:
        assert (theirs.user, note_ids(theirs), read_guide(theirs)) == ("ben", [1], "Our guide")


def test_a_merge_keeps_names_times_comments_and_later_deletions(project, dealt):
    with Project.open(dealt, "ben") as theirs:
        note = review(theirs, "a")
        corrections.mark(note, 0, 4, label_id(theirs, "problem"))
        corrections.finish(note)
        add_comment(theirs, 1, "Unsure")
        said, trail = comments_on(theirs, 1), set(audit_trail(theirs, 1))
        merge(project, dealt)
        assert comments_on(project, 1, everyone=True) == said
        assert trail <= set(audit_trail(project, 1))
        assert review(project, "a").annotations == []
        assert [len(each.entities) for each in export_documents(project, Report())] == [1]
        corrections.remove(note, note.annotations[0])
        corrections.finish(note)
    merge(project, dealt)
    assert [each.entities for each in export_documents(project, Report())] == [()]
    assert {each.reason for each in list_backups(project.path)} == {"before-merge"}


def test_a_real_conflict_is_shown_and_keeps_the_note_out_until_settled(project, dealt, tmp_path):
    with Project.open(dealt, "ben") as theirs:
        corrections.mark(review(theirs, "a"), 0, 4, label_id(theirs, "problem"))
    copies = [dealt, shutil.copy(dealt, tmp_path / "laptop.cner")]
    for path, name in zip(copies, ("test", "treatment"), strict=True):
        with Project.open(path, "ben") as theirs:
            note = review(theirs, "a")
            corrections.relabel(note, note.annotations[0], label_id(theirs, name))
            corrections.finish(note)
    merge(project, *copies)
    assert list(export_documents(project, Report())) == []
    for conflict in conflicts(project):
        words = next(w for w in conflict.choices if w.startswith(("test “rash”", "ben: finished")))
        conflict.choices[words]()
    merge(project, *copies)
    assert conflicts(project) == []
    assert [each.entities[0].label for each in export_documents(project, Report())] == ["test"]


@pytest.mark.parametrize(("choice", "notes"), [("Keep the note", 2), ("Remove the note", 1)])
def test_a_removal_that_would_take_unseen_work_is_asked_about(project, dealt, choice, notes):
    laptop = shutil.copy(project.path, dealt.with_name("laptop.cner"))
    add(project, Document("a", TEXT, ()), annotator="cy")
    with Project.open(laptop, "ana") as copy:
        remove_note(copy, 1)
    merge(project, laptop)
    (conflict,) = conflicts(project)
    conflict.choices[choice]()
    merge(project, laptop)
    assert (len(note_ids(project)), conflicts(project)) == (notes, [])


def test_spans_of_a_label_that_was_removed_meanwhile_are_asked_about(project, dealt):
    with Project.open(dealt, "ben") as theirs:
        corrections.mark(review(theirs, "a"), 0, 4, label_id(theirs, "test"))
    labels.remove_label(project, label_id(project, "test"))
    merge(project, dealt)
    (conflict,) = conflicts(project)
    conflict.choices["Bring the label back"]()
    assert project.labels().named("test")


def test_a_file_of_another_project_is_refused(project, tmp_path):
    Project.create(tmp_path / "other.cner", "ben").close()
    report = Report()
    assert take_back(project, [tmp_path / "other.cner"], report) == []
    assert "does not come from study.cner" in report.faults[0]


def act(project, kind, word):
    note, start = review(project, "a"), 5 * word
    target = note.annotations[word % len(note.annotations)] if note.annotations else None
    if kind == "finish":
        corrections.finish(note)
    elif kind == "comment":
        add_comment(project, note.note_id, f"About word {word}")
    elif kind == "rename":
        labels.rename_label(project, next(iter(project.labels())).id, f"finding {word}")
    elif kind == "fold":
        labels.merge_labels(project, *([each.id for each in project.labels()] * 2)[:2])
    elif kind == "undo":
        project.undo()
    elif kind == "widen":
        add_to_scheme(project, Scheme(attributes=(Attribute("side", (f"side {word}",)),)))
    elif kind == "unlink" and note.relations:
        linking.remove(note, note.relations[word % len(note.relations)])
    elif kind == "qualify" and note.relations:
        linking.set_attribute(note, note.relations[0], "side", ("left", "right")[word % 2])
    elif kind == "link" and target:
        linking.link(note, "near", target, note.annotations[-1])
    elif kind == "side" and target:
        corrections.set_attribute(note, target, "side", ("left", "right")[word % 2])
    elif kind == "mark" or target is None:
        corrections.mark(note, start, start + 4, next(iter(project.labels())).id)
    elif kind == "delete":
        corrections.remove(note, target)
    else:
        corrections.resize(note, target, start, start + 3)


KINDS = ["mark", "delete", "resize", "finish", "comment", "rename", "fold", "undo"]
KINDS += ["widen", "link", "unlink", "qualify", "side"]
steps = st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 4)), max_size=6)


@settings(max_examples=10)
@given(st.lists(steps, min_size=4, max_size=4), st.permutations(range(4)))
@example([[("fold", 0)], [("fold", 0)], [("fold", 0), ("undo", 0)], []], [3, 0, 2, 1])
def test_merges_commute_and_repeat_harmlessly(tmp_path_factory, work, order):
    """The files: Ben's early on, two later copies of it that went apart, and Cy's."""
    folder = tmp_path_factory.mktemp("merges")
    with Project.create(folder / "lead.cner", "ana") as lead:
        ends = [Entity(start, start + 4, "problem", {"side": "right"}) for start in (0, 5, 10)]
        links = tuple(Relation("near", *pair, {"side": "left"}) for pair in pairwise(ends))
        for person in ("ben", "cy"):
            add(lead, Document("a", TEXT, tuple(ends), links), annotator=person)
        ben, cy = (each.path for each in hand_out(lead, {"ben": [1], "cy": [1]}, folder))
    files = [folder / f"{number}.cner" for number in range(4)]
    for path, source, done in zip(files, [ben, files[0], files[0], cy], work, strict=True):
        with Project.open(shutil.copy(source, path), "anyone") as theirs:
            for step in done:
                try:
                    act(theirs, *step)
                except EditRefusedError:
                    continue
    with ExitStack() as stack:
        first, second, third = (
            stack.enter_context(Project.open(shutil.copy(folder / "lead.cner", folder / n), "ana"))
            for n in ("first.cner", "second.cner", "third.cner")
        )
        merge(first, *files)
        merge(second, *(files[number] for number in [*order, *order]))
        merge(third, *files[1:])
        assert state(first) == state(second) == state(third)
        asked = [sorted(each.question for each in conflicts(it)) for it in (first, second, third)]
        assert asked[0] == asked[1] == asked[2]


def test_agreement_matches_scikit_learn(project):
    tagged = {"ana": "PPT-P-TT--P-", "ben": "P-T-T-TT-PP-", "cy": "PPP---T---PT"}
    names = {"P": "problem", "T": "test"}
    for who, tags in tagged.items():
        spans = [Entity(2 * n, 2 * n + 1, names[tag]) for n, tag in enumerate(tags) if tag != "-"]
        add(project, Document("n", "a b c d e f g h i j k l", tuple(spans)), annotator=who)
    add(project, Document("only ana", "Rash", (Entity(0, 4, "problem"),)))
    measured = measure_agreement(project)
    assert list(measured.notes) == ["n"]
    for pair in combinations(tagged, 2):
        first, second = (list(tagged[who]) for who in pair)
        figures = measured.pairs[pair].as_dict()
        assert figures["kappa"] == pytest.approx(cohen_kappa_score(first, second))
        assert figures["exact_f1"] == pytest.approx(
            f1_score(first, second, labels=["P", "T"], average="micro")
        )
        tests = ([tag == "T" for tag in side] for side in (first, second))
        assert figures["labels"]["test"]["kappa"] == pytest.approx(cohen_kappa_score(*tests))


def test_agreement_on_overlaps_and_assertions(project):
    ana = [Entity(5 * n, 5 * n + 4, "problem", {"assertion": "present"}) for n in range(4)]
    ben = [ana[0], ana[1].with_attribute("assertion", "absent"), ana[2]._replace(attributes={})]
    add(project, Document("n", TEXT, tuple(ana)))
    add(project, Document("n", TEXT, (*ben, ana[3].moved(15, 24))), annotator="ben")
    figures = measure_agreement(project).overall.figures()
    assert (figures["exact_f1"], figures["overlap_f1"]) == (0.75, 1.0)
    assert (figures["assertion_agreement"], figures["assertions_compared"]) == (0.5, 2)


def test_one_meaning_of_gold(project):
    rash, gout = Entity(0, 4, "problem"), Entity(5, 9, "problem")
    add(project, *(Document(name, TEXT, (rash,)) for name in ("alone", "same", "differ")))
    add(
        project, Document("same", TEXT, (rash,)), Document("differ", TEXT, (gout,)), annotator="ben"
    )
    report = Report()
    assert [note.id for note in export_documents(project, report)] == ["alone", "same"]
    assert report.notices == {"Notes left out, as their annotators disagree": 1}
    judged = review(project, "differ", Adjudication)
    corrections.accept(judged, judged.open_suggestions[1:])
    corrections.finish(judged)
    assert marked(project)["differ"] == {"gout": "problem"}
    assert marked(project, "ana")["differ"] == {"rash": "problem"}
