"""Disputes one at a time, and rulings on all like ones."""

import shutil
from dataclasses import replace

import pytest

from cner_desktop.app.judging.judge import Judge, show_versions_at
from cner_desktop.app.judging.ruling import prepare_ruling
from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.review import corrections
from cner_desktop.project.review.review import Review, Status
from cner_desktop.project.scheme.guide import read_guide, write_guide
from cner_desktop.project.team.agreement import measure_agreement
from cner_desktop.project.team.audit import audit_trail
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.merging.conflicts import conflicts
from cner_model import Code, Document, Entity, Relation
from cner_model.annotations.built_in import CHART_REVIEW
from tests.project.chart import DOSE, DRUG, LINKS, NOTE, OF_DOSE, OF_OFTEN, changed, gold, links
from tests.project.helpers import add, label_id, marked, merge

TEXT = "No severe chest pain or fever"


def problem(words, assertion="present", text=TEXT, **more):
    start = text.index(words)
    return Entity(start, start + len(words), "problem", {"assertion": assertion, **more})


def version(*spans, name="a", text=TEXT):
    return Document(name, text, spans)


@pytest.fixture
def judging(user, tmp_path):
    """Adjudicates a project of each person's documents."""

    def begin(**work):
        project = Project.create(tmp_path / "study.cner", "lead", CHART_REVIEW)
        for person, documents in work.items():
            add(project, *documents, annotator=person)
        user.app.work_on(project)
        user.do("adjudicate")
        user.wait()
        if Judge(user.workspace).disputes.open:
            user.do("next-dispute")
        return project

    return begin


def rows(user):
    return [row.answer and row.answer.words for row in Judge(user.workspace).in_hand.rows]


def left(user):
    return [each.question for each in Judge(user.workspace).disputes.open]


def ruling_of(user, answer):
    found = []
    prepare_ruling(user.workspace, found.append)
    user.wait()
    found[0].answer = next(each for each in found[0].answers if each.words == answer)
    return found[0]


def test_no_majority_or_default_decides_an_assertion(user, judging):
    present, absent = [version(problem("fever"))], [version(problem("fever", "absent"))]
    project = judging(ana=present, ben=present, cy=absent)
    assert (user.spans(confirmed=True), rows(user)) == (
        [("fever", "problem")],
        ["present", "present", "absent"],
    )
    user.do("accept")
    user.workspace.reviewer.apply_label(label_id(project, "problem"))
    user.do("start-left-word", "start-right-word")
    assert (left(user), conflicts(project)) == (["What is the assertion of “fever”?"], [])
    with pytest.raises(EditRefusedError, match="differ on assertion"):
        corrections.finish(user.session.note)
    user.workspace.selection.clear()
    user.do("accept", "finish")
    assert user.remarks[-2:] == [
        "The note has 1 attribute undecided. Alt+↓ leads there.",
        "1 dispute is undecided.",
    ]
    user.do("take-version-3", "finish")
    assert gold(project).entities[0].assertion == "absent"
    user.do("undo", "undo")
    assert len(left(user)) == 1


@pytest.mark.parametrize("how", ["take-version-2", "accept"])
def test_taking_someones_edges_leaves_the_assertion_to_decide(user, judging, how):
    project = judging(
        ana=[version(problem("chest pain", "absent"))], ben=[version(problem("severe chest pain"))]
    )
    assert rows(user) == ["problem “chest pain”", "problem “severe chest pain”"]
    user.do(how)
    assert left(user) == ["What is the assertion of “severe chest pain”?"]
    user.do("next-dispute", "assert-absent", "finish")
    assert [(each.start, each.assertion) for each in gold(project).entities] == [(3, "absent")]


def test_an_answer_may_be_several_spans_or_none_and_may_be_changed(user, judging):
    project = judging(
        ana=[version(problem("chest pain or fever"))],
        ben=[version(problem("chest pain"), problem("fever"))],
        cy=[version()],
    )
    for key, words in ((2, ["chest pain", "fever"]), (3, []), (1, ["chest pain or fever"])):
        user.select("pain")
        user.do(f"take-version-{key}")
        assert ([each for each, _ in user.spans()], left(user)) == (words, [])
    user.do("take-version-4", "finish")
    assert "no version number 4" in user.remarks[-2]
    assert marked(project) == {"a": {"chest pain or fever": "problem"}}


def test_leaving_a_flag_unset_is_a_decision_that_lasts(user, judging):
    judging(ana=[version(problem("fever", Unsure="true"))], ben=[version(problem("fever"))])
    assert rows(user) == ["Unsure", "not set"]
    user.do("take-version-2")
    user.session.open_note(1)
    assert (left(user), user.session.note.marks[0].attributes) == ([], {"assertion": "present"})


def test_spans_attributes_codes_and_relations_are_decided_apart(user, judging):
    ours = replace(NOTE, relations=(OF_DOSE._replace(attributes={"sure": "yes"}), OF_OFTEN))
    theirs = replace(NOTE, relations=(OF_DOSE._replace(attributes={"sure": "no"}),)).mapped(
        lambda each: {
            DRUG: DRUG._replace(attributes={"use": "given"}, codes=(Code("RxNorm", "1"),)),
            DOSE: DOSE._replace(gaps=()),
        }.get(each, each)
    )
    project = judging(ana=[ours], ben=[theirs])
    asked = []
    for key in "21111":
        asked.append(Judge(user.workspace).in_hand.question)
        user.do(f"take-version-{key}")
    assert asked == [
        "What is marked in “warfarin”?",
        "What is the use of “warfarin”?",
        "What is marked in “5 big mg”?",
        "How are “warfarin” and “daily” linked?",
        "What is the sure of detail “warfarin” → “5 … mg”?",
    ]
    user.do("finish")
    final = gold(project)
    assert (final.entities[0].attributes, final.entities[0].codes[0].code) == (DRUG.attributes, "1")
    assert (links(final.relations), final.relations[0].attributes) == (LINKS, {"sure": "yes"})


def test_a_disputed_attribute_holds_up_no_agreed_relation(user, judging):
    judging(ana=[NOTE], ben=[changed(DRUG, DRUG.with_attribute("use", "given"))])
    assert (links(user.session.note.confirmed_relations), len(left(user))) == (LINKS, 1)


def test_taking_one_direction_of_a_relation_refuses_the_other(user, judging):
    pain, fever = problem("pain"), problem("fever")
    ours, theirs = (
        replace(version(pain, fever), relations=(Relation("causes", *ends),))
        for ends in ((pain, fever), (fever, pain))
    )
    project = judging(ana=[ours], ben=[theirs])
    user.do("take-version-2", "finish")
    assert [each.source.start for each in gold(project).relations] == [fever.start]


def test_a_note_that_one_person_finished_can_be_adjudicated(user, judging):
    project = judging(ana=[version(problem("fever")), Document("unread", TEXT)])
    assert (user.listed_notes(), left(user)) == (["a"], [])
    user.do("next-span", "assert-absent")
    assert gold(project).entities[0].assertion == "present"
    user.do("finish")
    assert gold(project).entities[0].assertion == "absent"


def like_notes():
    """They differ alike in a, b and c, which has another dispute; and otherwise in d."""
    loud = "CHEST  pain. " * 2
    again = [problem("CHEST  pain", text=loud), problem("CHEST  pain", text=loud).moved(13, 24)]
    long, short = problem("chest pain"), problem("pain")
    ana = [
        version(long),
        version(*(each.moved(each.end - 4, each.end) for each in again), name="b", text=loud),
        version(long, problem("fever"), name="c"),
        version(long, name="d"),
    ]
    ben = [version(short), version(*again, name="b", text=loud), version(short, name="c")]
    return {"ana": ana, "ben": [*ben, version(name="d")]}


def test_a_ruling_settles_the_ticked_like_disputes_and_finishes_nothing_unasked(user, judging):
    project = judging(**like_notes())
    history = list(audit_trail(project))
    ruling = ruling_of(user, "problem “chest pain”")
    assert ([hit.note for hit in ruling.hits], ruling.notes_it_could_finish) == (list("abbc"), 2)
    assert list(audit_trail(project)) == history
    ruling.ticked[2] = False
    assert ruling.notes_it_could_finish == 1
    ruling.apply()
    user.wait()
    found = [Review(project, note_id) for note_id in (1, 2, 3, 4)]
    assert [[each[:2] for each in note.annotations] for note in found] == [
        [(10, 20)],
        [(0, 11)],
        [(10, 20)],
        [],
    ]
    assert marked(project) == {}


def test_a_ruling_with_its_finishing_and_its_sentence_is_one_step_of_undo(user, judging):
    project = judging(**like_notes())
    write_guide(project, guide := "# Ours\n\n## Rulings\n\n- One.\n\n## Last\n")
    ruling = ruling_of(user, "problem “pain”")
    ruling.finishes, ruling.sentence = True, f"{ruling.answer.rule} <b>*"
    ruling.apply()
    user.wait()
    assert marked(project) == {"a": {"pain": "problem"}, "b": {"pain": "problem"}}
    assert "- One.\n- In “chest pain”, mark “pain” as problem \\<b\\>\\*\n\n## Last" in read_guide(
        project
    )
    user.session.open_note(3)
    user.do("undo")
    assert (marked(project), read_guide(project)) == ({}, guide)
    assert [Review(project, note_id).annotations for note_id in (1, 2, 3)] == [[]] * 3


def test_a_ruling_decides_no_assertion_unseen(user, judging):
    def both(*spans):
        return [version(*spans, name=name) for name in "ab"]

    project = judging(ana=both(problem("chest pain", "absent")), ben=both(problem("pain")))
    ruling = ruling_of(user, "problem “pain”")
    ruling.finishes = True
    ruling.apply()
    user.wait()
    assert list(export_documents(project, Report())) == []
    assert ruling_of(user, "absent").ticked == [True, False]


def test_a_read_only_project_shows_the_versions_too(user, project):
    add(project, version(problem("fever"), problem("pain")))
    add(project, version(problem("fever", "absent"), problem("pain")), annotator="ben")
    user.app.work_on(Project.open(project.path, "ana", read_only=True))
    show_versions_at(user.session, Place(1, *problem("fever")[:2]))
    assert (rows(user), len(left(user))) == (["present", "absent"], 1)
    assert user.session.note.status is Status.NEW


def test_a_note_dealt_blind_to_the_user_is_in_no_ruling_and_no_example(user, judging, tmp_path):
    project = judging(**like_notes())
    hand_out(project, {"lead": [2]}, tmp_path / "out", blind=True)
    assert [hit.note for hit in ruling_of(user, "not marked").hits] == ["a", "c"]
    table = measure_agreement(project).pooled.confusion["spans", None]
    assert {hit.note for hits in table.examples.values() for hit in hits} == set("acd")


def test_a_ruling_on_a_relation_can_be_changed_in_one_note(user, judging):
    def both(note):
        return [replace(note, id=name) for name in "ab"]

    project = judging(ana=both(NOTE), ben=both(replace(NOTE, relations=(OF_DOSE,))))
    ruling = ruling_of(user, "detail: “warfarin” → “daily”")
    ruling.finishes = True
    ruling.apply()
    user.wait()
    user.do("take-version-2", "finish")
    assert [len(each.relations) for each in export_documents(project, Report())] == [1, 2]


def test_copies_merge_though_one_has_finished_what_the_other_has_begun(user, judging, tmp_path):
    project = judging(ana=[version(problem("fever"))], ben=[version(problem("fever", "absent"))])
    laptop = shutil.copy(project.path, tmp_path / "laptop.cner")
    user.do("take-version-2", "finish")
    with Project.open(laptop, "lead") as copy:
        merge(copy, project.path)
        assert gold(copy).entities[0].assertion == "absent"


def test_a_version_that_arrives_while_the_note_is_open_is_a_dispute(user, judging):
    present = [version(problem("fever"))]
    project = judging(ana=[version(problem("fever"), problem("pain"))], ben=present)
    user.do("take-version-2")
    add(project, version(problem("fever", "absent")), annotator="cy")
    user.do("finish")
    assert left(user) == ["What is the assertion of “fever”?"]
    report = Report()
    assert list(export_documents(project, report, suggestions=True, annotator=GOLD)) == []


def test_relabelling_takes_the_assertion_that_people_gave(user, judging):
    as_test = problem("fever")._replace(label="test", attributes={})
    project = judging(ana=[version(problem("fever", "absent"))], ben=[version(as_test)])
    (bens,) = (each for each in user.session.open_suggestions if not each.attributes)
    corrections.relabel(user.session.note, bens, label_id(project, "problem"))
    assert [each.assertion for each in user.session.note.annotations] == ["absent"]
