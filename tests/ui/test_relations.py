"""Relations, attributes, codes and fragments: shown, decided, and kept safe through every edit."""

import csv
from dataclasses import replace

import pytest

from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.project import Project
from cner_model import Code, Document, Entity, Relation, Scheme
from cner_model.annotations.built_in import CHART_REVIEW
from cner_model.annotations.schemes import Attribute, Label
from tests.notes import note
from tests.project.helpers import add
from tests.ui.driver import MIDDLE, click_button, named, pick, rows_in, select_row

TEXT = "She stopped oral warfarin sodium 5 mg today. Left arm and leg pain."


def at(*fragments, label, **fields):
    ranges = [(TEXT.index(each), TEXT.index(each) + len(each)) for each in fragments]
    return Entity.of(ranges, label)._replace(**fields)


WARFARIN = Code("RxNorm", "11289", "warfarin")
ROUTE, DOSE = at("oral", label="route"), at("5 mg", label="dose")
DRUG = at("warfarin", label="treatment", attributes={"use": "stopped"}, codes=(WARFARIN,))
PAIN = at("Left arm", "pain", label="problem", attributes={"assertion": "possible"})
RELATIONS = Relation("detail", DRUG, ROUTE), Relation("detail", DRUG, DOSE)
FINISHED = Document("n", TEXT, (ROUTE, DRUG, DOSE, PAIN), relations=RELATIONS, finished=True)
_scored = FINISHED.mapped(lambda entity: entity._replace(score=0.9))
SUGGESTED = replace(
    _scored, relations=tuple(each._replace(score=0.8) for each in _scored.relations), finished=False
)


@pytest.fixture
def charting(user, tmp_path):
    def begin(*documents, scheme=CHART_REVIEW):
        project = Project.create(tmp_path / "charts.cner", "ana", scheme=scheme)
        add(project, *documents)
        user.work_on(project)
        return user

    return begin


def relations(user):
    return [row[0] for row in rows_in(user.window, "Relations")]


def gold(user):
    """The finished note's entities by their words, and its relations' ends."""
    (saved,) = export_documents(user.project, Report())
    entities = {e.words(TEXT): (e.label, e.attributes, e.codes) for e in saved.entities}
    return entities, {(r.source.words(TEXT), r.target.words(TEXT)) for r in saved.relations}


def test_the_tab_is_there_only_while_the_scheme_has_relation_types(reviewing):
    user = reviewing(note("plain", "[Rash|problem]"))
    assert "Relations" not in user.tabs
    add(user.project, FINISHED)
    assert "Relations" in user.tabs


def test_a_rich_scheme_with_long_names_fits_a_small_screen(charting):
    names = {name: f"Therapeutic_or_other_{name}" for name in CHART_REVIEW.label_names}
    user = charting(note("n", "Well.", score=None), scheme=CHART_REVIEW.relabelled(names))
    assert user.window.minimumSizeHint().width() <= 1366


def test_relations_are_decided_by_key(charting):
    user = charting(SUGGESTED)
    user.open_tab("Relations")
    assert relations(user) == [
        "warfarin to oral: detail · suggested 80%",
        "warfarin to 5 mg: detail · suggested 80%",
    ]
    user.press("Tab", "X", "Space")
    assert relations(user) == ["warfarin to 5 mg: detail"]
    assert user.spans(confirmed=True) == [("warfarin", "treatment"), ("5 mg", "dose")]
    user.press("X", "X")
    assert (relations(user), len(user.spans())) == ([], 4)
    user.press("Ctrl+Z", "X")
    assert (relations(user), len(user.spans())) == (["warfarin to 5 mg: detail"], 4)


def test_relations_are_decided_by_button(charting):
    user = charting(SUGGESTED)
    panel = user.open_tab("Relations")
    select_row(panel, "Relations", 1)
    click_button(panel, "Accept")
    click_button(panel, "Reject")
    assert relations(user) == ["warfarin to 5 mg: detail"]
    select_row(panel, "Relations", 0)
    click_button(panel, "Delete")
    assert relations(user) == []


def test_selecting_a_relation_goes_to_it(charting):
    lines = "Well.\n" * 200
    far = FINISHED.mapped(lambda e: e.at((a + len(lines), b + len(lines)) for a, b in e.fragments))
    user = charting(replace(far, text=lines + TEXT))
    select_row(user.open_tab("Relations"), "Relations", 1)
    assert user.top_of_view > 0
    ringed = user.picture_of_text()
    user.focus_text()
    user.press("Esc")
    assert ringed != user.picture_of_text() == user.picture_of_text(afresh=True)


def test_finishing_counts_open_relations_and_leads_to_them(charting):
    user = charting(SUGGESTED)
    user.will_answer("Go back", "Go back", "Accept all")
    user.press("Ctrl+Return", "V")
    assert "4 suggested spans and 2 suggested relations in this note are" in user.heard[0]
    user.press("Ctrl+Return", "X", "Ctrl+Return")
    assert "1 suggested relation in this note is still open" in user.heard[2]
    assert gold(user)[1] == {("warfarin", "5 mg")}


def test_blind_mode_hides_suggested_relations(charting):
    user = charting(SUGGESTED)
    user.open_tab("Relations")
    user.press("Tab", "Ctrl+B", "Space", "Ctrl+Return")
    assert (relations(user), gold(user)) == ([], ({}, set()))


def test_adjudication_waits_for_each_disputed_relation(charting):
    user = charting(FINISHED)
    add(user.project, replace(FINISHED, relations=RELATIONS[:1]), annotator="ben")
    user.choose("adjudicate")
    user.wait_for(lambda: user.is_adjudicating)
    user.press("Ctrl+Return")
    assert user.remark == "1 dispute is undecided."
    assert relations(user) == ["warfarin to oral: detail", "warfarin to 5 mg: detail · by ana"]
    user.press("Space", "Ctrl+Return")
    assert gold(user)[1] == {("warfarin", "oral"), ("warfarin", "5 mg")}


@pytest.mark.parametrize("document", [FINISHED, SUGGESTED], ids=["confirmed", "suggested"])
@pytest.mark.parametrize(
    ("words", "keys", "drug", "pain"),
    [
        ("warfarin", ["R"], "warfarin sodium", "Left arm pain"),
        ("warfarin", ["R", "B"], "warfarin", "Left arm pain"),
        ("warfarin", ["2", "3"], "warfarin", "Left arm pain"),
        ("warfarin", ["X", "Ctrl+Z"], "warfarin", "Left arm pain"),
        ("pain", ["W"], "warfarin", "arm pain"),
        ("pain", ["W", "W"], "warfarin", "pain"),
        ("pain", ["E"], "warfarin", "Left arm"),
        ("pain", ["B"], "warfarin", "Left arm"),
        ("pain", ["N", "U"], "warfarin", "Left arm pain"),
    ],
)
def test_an_edit_keeps_all_that_it_is_not_about(charting, document, words, keys, drug, pain):
    user = charting(document)
    user.click(user.edges(words))
    user.press(*keys)
    user.will_answer(*["Accept all"] * (document is SUGGESTED))
    user.press("Ctrl+Return")
    entities, linked = gold(user)
    assert entities[drug] == ("treatment", {"use": "stopped"}, (WARFARIN,))
    assert entities[pain] == ("problem", {"assertion": "possible"}, ())
    assert linked == {(drug, "oral"), (drug, "5 mg")}


def test_a_relation_goes_with_its_end_and_comes_back_with_it(charting):
    user = charting(FINISHED)
    user.click(user.edges("5 mg"), MIDDLE)
    assert relations(user) == ["warfarin to oral: detail"]
    assert user.remark.startswith("1 relation went with it")
    user.press("Ctrl+Z")
    assert len(relations(user)) == 2


def test_a_gap_is_no_part_of_its_entity(charting):
    user = charting(FINISHED)
    assert [TEXT[slice(*each.edges)] for each in user.highlights()][3:] == ["Left arm", "pain"]
    user.click(user.edges("leg"))
    user.press("X")
    assert (user.selected, len(user.spans())) == ("leg", 4)
    user.drag(user.point(*user.edges("arm"), "right"), user.point(*user.edges("leg"), "right"))
    assert user.selected_words is not None
    user.drag(user.point(*user.edges("Left"), "left"), user.point(*user.edges("arm")))
    assert user.spans()[-1] == ("arm pain", "problem")
    user.select_words(*user.edges("arm and leg pain"))
    user.press("1")
    assert sorted(user.spans()[-2:]) == [("arm and leg pain", "problem"), ("arm pain", "problem")]


def test_attributes_and_codes_are_shown(charting):
    user = charting(FINISHED)
    assert user.tags()[1] == "treatment · stopped · RxNorm 11289"
    rows = rows_in(user.window, "Spans")
    assert rows[1] == ("warfarin", "treatment", "stopped, RxNorm 11289", "✓")
    assert rows[3] == ("Left arm pain", "problem", "possible", "✓")
    user.click(user.edges("warfarin"))
    assert user.sees("use: stopped\nRxNorm 11289 (warfarin)")


def test_an_export_is_filtered_by_any_attribute(charting, tmp_path):
    user = charting(FINISHED)

    def stopped_drugs(dialog):
        pick(dialog, "Format", "csv")
        named(dialog, "use: none").setChecked(False)
        dialog.accept()

    user.will_answer(stopped_drugs, tmp_path / "out.csv", "OK")
    user.choose("export")
    user.wait_for_dialogs()
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["concept_text"] for row in csv.DictReader(file)] == ["warfarin"]


def test_assertions_follow_the_scheme(charting):
    own = Attribute(
        "assertion",
        ("affirmed", "denied"),
        default="affirmed",
        labels=("sign",),
        keys={"denied": "J"},
        titles={"denied": "no"},
    )
    user = charting(note("n", "Rash, gout", score=None), scheme=Scheme((Label("sign"),), (own,)))
    user.press("Right", "1", "Right", "Right", "1", "J", "P")
    assert (user.assertions(), user.tags()) == (["affirmed", "denied"], ["sign", "sign · no"])


def test_a_scheme_with_no_assertion_offers_none_until_a_label_takes_it(charting):
    labels = tuple(Label(f"kind {number}") for number in range(40))
    user = charting(note("n", "Rash", score=None), scheme=Scheme(labels))
    user.press("Right", "2", "N")
    assert (user.spans(), user.assertions()) == ([("Rash", "kind 1")], [None])
    assert "Assertion ▾" not in user.buttons

    def take_assertions(dialog):
        select_row(dialog, "Labels", 1)
        click_button(dialog, "Takes assertions")
        dialog.reject()

    user.will_answer(take_assertions)
    user.press("Ctrl+L", "N")
    assert (user.assertions(), "Assertion ▾" in user.buttons) == (["absent"], True)


def test_a_new_project_takes_its_scheme_from_the_first_files(user, tmp_path):
    (tmp_path / "n.txt").write_text("Has a rash")
    (tmp_path / "n.ann").write_text("T1\tSign 6 10\trash\n")
    user.will_answer(tmp_path / "new.cner", "OK")
    user.drop(tmp_path / "n.ann")
    user.wait_for_jobs()
    assert user.project.scheme().label_names == ("Sign",)
