"""The scheme as data: its file, a project's rows, and changes to it."""

import json
import shutil

import pytest
from msgspec.structs import astuple

from cner_desktop.formats import Report, read_documents
from cner_desktop.jobs.suggesting import due_for
from cner_desktop.palette import PALETTE
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.corpus.importing import Importer, ImportOptions
from cner_desktop.project.project import Project
from cner_desktop.project.review.suggestions import (
    not_run_by,
    renew_for_the_scheme,
    save_suggestions,
)
from cner_desktop.project.scheme import labels, looks
from cner_desktop.project.scheme.guide import read_guide
from cner_desktop.project.scheme.setting import SchemeInUseError, add_to_scheme, set_scheme
from cner_desktop.project.storage.backups import list_backups
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.merging.conflicts import conflicts
from cner_model import Document, Entity, Relation
from cner_model.annotations.built_in import BUILT_IN, CHART_REVIEW, CONCEPTS, I2B2
from cner_model.annotations.scheme_files import as_toml, from_toml, load_scheme
from cner_model.description import read_description
from cner_model.errors import SchemeError
from cner_resources import EARLIER_MODELS, bundled_model
from tests.project.helpers import add, label_id, merge

TEXT = "warfarin 5 mg"
DRUG, DOSE = Entity(0, 8, "treatment", {"use": "given"}), Entity(9, 13, "dose")
NOTE = Document("a", TEXT, (DRUG, DOSE), (Relation("detail", DRUG, DOSE),))


def gold(project, report=None, **options):
    (note,) = export_documents(project, report or Report(), **options)
    return [(each.label, each.attributes) for each in note.entities], len(note.relations)


WHOLE = [("treatment", {"use": "given"}), ("dose", {})], 1


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_scheme_survives_its_file_and_a_project(name, project):
    scheme = load_scheme(name)
    assert from_toml(as_toml(scheme)) == scheme
    set_scheme(project, scheme)
    stored = project.scheme()
    assert (stored.label_names, stored.attributes, stored.relations) == (
        scheme.label_names,
        scheme.attributes,
        scheme.relations,
    )
    assert set_scheme(project, from_toml(as_toml(stored))) == []


def test_a_scheme_typed_in_notepad_may_leave_out_what_goes_without_saying(tmp_path):
    typed = (
        'labels = ["drug", "side effect"]\n[attributes.remark]\n[relations.causes]\nfrom = ["drug"]'
    )
    (tmp_path / "ours.toml").write_text(typed, "utf-8-sig", newline="\r\n")
    scheme = load_scheme(str(tmp_path / "ours.toml"))
    assert scheme.attribute("remark").takes("anything")
    assert (
        scheme.attribute("remark").labels == scheme.relation("causes").targets == scheme.label_names
    )


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "no labels"),
        ("labels = [“a”]", "straight quotes"),
        ("[label.a]", "only labels, attributes, relations"),
        ("labels = 3", "under a heading"),
        ('[labels.a]\ncolor = "#000000"', "unknown field `color`"),
        ('[labels.a]\ncolour = "red"', "#RRGGBB"),
        ('[labels.a]\nkey = "1"\n[labels.b]\nkey = "1"', "two labels have the key 1"),
        ('labels = ["a"]\n[attributes.x]\nvalues = ["y"]\ndefault = "n"', 'the value "n"'),
        ('labels = ["a"]\n[relations.r]\nto = ["b"]', 'the label "b"'),
        (f"labels = {[str(n) for n in range(501)]}", "limit is 500"),
    ],
)
def test_a_faulty_scheme_is_refused_with_its_cause(typed, cause):
    with pytest.raises(SchemeError, match=cause):
        from_toml(typed)


@pytest.mark.parametrize(
    ("batches", "names"),
    [
        ([None], ["problem", "test", "treatment"]),
        (["Drug"], ["Drug"]),
        ([None, "Drug", "Dose"], ["Drug", "Dose"]),
        (["test", "Drug"], ["problem", "test", "treatment", "Drug"]),
        (["Drug", "test"], ["Drug", "problem", "test", "treatment"]),
    ],
)
def test_a_new_project_keeps_concepts_only_if_its_files_use_them_or_have_none(
    project, batches, names
):
    importer = Importer(project, Report(), ImportOptions(scheme_from_files=True))
    for number, label in enumerate(batches):
        importer.add([Document(str(number), TEXT, label and (Entity(0, 8, label),))])
    importer.close()
    scheme = project.scheme()
    assert (list(scheme.label_names), scheme.labels[0].key) == (names, "1")
    assert [each.labels for each in scheme.attributes] == [("problem",)] * ("problem" in names)


def test_names_that_a_file_spells_with_underscores_are_the_projects_own(project):
    ours = 'labels = ["side effect"]\n[attributes."how bad"]\n'
    ours += 'values = ["very bad"]\n[relations."leads to"]'
    set_scheme(project, from_toml(ours))
    before = project.scheme()
    ends = [Entity(*edges, "side_effect", {"how_bad": "very_bad"}) for edges in ((0, 8), (9, 13))]
    add(project, Document("a", TEXT, tuple(ends), (Relation("leads_to", *ends),)))
    assert project.scheme() == before
    assert gold(project) == ([("side effect", {"how bad": "very bad"})] * 2, 1)


def test_a_scheme_that_would_lose_work_needs_force_and_can_be_undone(project):
    add(project, NOTE)
    before = project.scheme()
    with pytest.raises(SchemeInUseError) as refusal:
        set_scheme(project, I2B2)
    for lost in ("1 span of the label dose", "1 value of use", "1 relation of the type detail"):
        assert lost in str(refusal.value)
    assert (project.scheme(), gold(project)) == (before, WHOLE)
    assert "Removed labels: dose." in set_scheme(project, I2B2, force=True)
    assert (gold(project), conflicts(project)) == (([("treatment", {})], 0), [])
    assert list_backups(project.path)[0].reason == "before-scheme-change"
    project.undo()
    assert (project.scheme(), gold(project)) == (before, WHOLE)


def test_a_note_is_silent_on_parts_that_came_after_it_was_finished(project):
    add(project, Document("a", TEXT, ()))
    set_scheme(project, CHART_REVIEW)
    add(project, Document("b", TEXT, ()))
    known = [note.known for note in export_documents(project, Report())]
    assert known == [CONCEPTS.known, CHART_REVIEW.known]


def test_a_model_runs_again_only_when_the_scheme_holds_more_of_what_it_finds(project):
    model = read_description(bundled_model())

    def due():
        renew_for_the_scheme(project, model)
        return not_run_by(project, str(model.id))

    add(project, Document("a", TEXT))
    assert due() == [1]
    save_suggestions(project, str(model.id), {1: NOTE})
    labels.add_label(project, "site")
    assert due() == []
    labels.add_label(project, "dose")
    assert due() == [1]


def test_a_new_release_renews_only_the_earlier_bundled_models_suggestions(project):
    add(project, Document("a", TEXT), Document("b", TEXT))
    save_suggestions(project, EARLIER_MODELS[0], {1: NOTE})
    save_suggestions(project, "the lead's", {2: NOTE})
    assert due_for(project, bundled_model()) == [1]


def test_the_guide_explains_use_and_details_where_the_scheme_has_them(project):
    assert "## Details" not in read_guide(project)
    set_scheme(project, CHART_REVIEW)
    assert "## Details" in read_guide(project)


def test_parts_of_a_scheme_merge_one_by_one(project, tmp_path):
    laptop = shutil.copy(project.path, tmp_path / "laptop.cner")
    with Project.open(laptop, "ana") as copy:
        add_to_scheme(copy, I2B2)
    add_to_scheme(project, CHART_REVIEW)
    labels.rename_label(project, label_id(project, "problem"), "finding")
    merge(project, laptop)
    scheme = project.scheme()
    assert (len(scheme.relations), scheme.relation("PIP").targets) == (9, ("finding",))
    assert conflicts(project) == []


@pytest.mark.parametrize("keep", [True, False])
def test_work_with_parts_that_were_removed_meanwhile_is_asked_about(project, tmp_path, keep):
    add_to_scheme(project, CHART_REVIEW)
    add(project, Document("a", TEXT))
    (handout,) = hand_out(project, {"ben": [1]}, tmp_path)
    with Project.open(handout.path, "ben") as theirs:
        add(theirs, NOTE)
    set_scheme(project, from_toml(f"labels = {list(CHART_REVIEW.label_names)}"))
    merge(project, handout.path)
    bare = [("treatment", {}), ("dose", {})], 0
    assert gold(project) == bare
    asked = conflicts(project)
    assert len(asked) == 2
    for conflict in asked:
        list(conflict.choices.values())[not keep]()
    assert (gold(project, annotator="ben"), conflicts(project)) == (WHOLE if keep else bare, [])
    assert gold(project) == (WHOLE if keep else bare)


@pytest.mark.parametrize("choice", ["Take", "Decline"])
def test_a_hand_outs_new_attributes_and_relation_types_are_proposals(project, tmp_path, choice):
    add(project, Document("a", TEXT))
    (handout,) = hand_out(project, {"ben": [1]}, tmp_path)
    with Project.open(handout.path, "ben") as theirs:
        add(theirs, NOTE)
    merge(project, handout.path)
    report = Report()
    assert (project.scheme().known, gold(project, report)) == (
        CONCEPTS.known,
        ([("treatment", {})], 0),
    )
    assert report.notices.total() == 3
    assert sorted(each.question for each in conflicts(project)) == [
        "ben proposes to add the attribute use (given).",
        "ben proposes to add the label dose.",
        "ben proposes to add the relation type detail (from treatment to dose).",
    ]
    for conflict in conflicts(project):
        conflict.choices[choice]()
    merge(project, handout.path)
    assert (conflicts(project), gold(project, annotator="ben")) == ([], WHOLE)
    assert (gold(project) == WHOLE) == (choice == "Take")
    assert len(project.scheme().attributes_of("treatment")) == (choice == "Take")


def test_what_was_typed_into_a_label_studio_text_area_stays_out_of_the_scheme(project, tmp_path):
    def result(name, kind, **value):
        return {
            "id": "r",
            "from_name": name,
            "type": kind,
            "value": {"start": 0, "end": 8, **value},
        }

    results = [
        result("label", "labels", labels=["treatment"]),
        result("prescriber", "textarea", text=["Zebedee"]),
        result("side", "choices", choices=["left"]),
    ]
    task = {"data": {"text": TEXT}, "annotations": [{"result": results}]}
    (tmp_path / "tasks.json").write_text(json.dumps([task]))
    add(project, *read_documents([tmp_path / "tasks.json"], Report()))
    assert gold(project) == ([("treatment", {"prescriber": "Zebedee", "side": "left"})], 0)
    listed = {each.name: each.values for each in project.scheme().attributes_of("treatment")}
    assert listed == {"prescriber": (), "side": ("left",)}


def test_an_import_says_how_it_widens_parts_that_the_scheme_had(project):
    set_scheme(project, CHART_REVIEW)
    typo = DRUG.with_attribute("use", "givne")
    report = add(project, Document("a", TEXT, (typo, DOSE), (Relation("detail", DOSE, typo),)))
    assert report.notice_lines() == [
        "New values added to attributes: 1 (use: givne).",
        "Relation types allowed from more labels: 1 (detail: dose).",
        "Relation types allowed to more labels: 1 (detail: treatment).",
    ]


def test_a_schemes_own_words_for_assertions_are_kept(project):
    set_scheme(
        project,
        from_toml('labels = ["sign"]\n[attributes.assertion]\nvalues = ["affirmed", "negated"]'),
    )
    before = project.scheme()
    add(project, Document("a", TEXT, (Entity(0, 8, "sign", {"assertion": "absent"}),)))
    assert (project.scheme(), gold(project)) == (before, ([("sign", {"assertion": "negated"})], 0))


def test_a_second_persons_proposal_of_the_same_label_can_be_taken_too(project, tmp_path):
    add(project, Document("a", TEXT))
    for handout in hand_out(project, {"ben": [1], "cy": [1]}, tmp_path):
        with Project.open(handout.path, handout.person) as theirs:
            labels.add_label(theirs, "site")
        merge(project, handout.path)
    for conflict in conflicts(project):
        conflict.choices["Take"]()
    assert (project.scheme().label_names[3:], conflicts(project)) == (("site",), [])


def test_numbers_may_be_typed_without_quotes():
    scheme = from_toml("[labels.a]\nkey = 1\n[attributes.grade]\nvalues = [1, 2]\ndefault = 1")
    grade = scheme.attribute("grade")
    assert (scheme.labels[0].key, grade.values, grade.default) == ("1", ("1", "2"), "1")


@pytest.mark.parametrize(
    ("name", "advice"), [("annotation.conf", "cner import"), ("study.cner", "cner scheme")]
)
def test_a_file_that_holds_a_scheme_in_another_form_is_named_for_what_it_is(project, name, advice):
    (path := project.path.with_name(name)).touch()
    with pytest.raises(SchemeError, match=advice):
        load_scheme(path)


def with_labels(name, counts):
    named = [label for label, count in counts.items() for _ in range(count)]
    spans = tuple(Entity(2 * n, 2 * n + 1, label) for n, label in enumerate(named))
    return Document(name, "x " * len(spans), spans)


def keys(project):
    return {label.key: label.name for label in project.labels() if label.key}


def test_an_import_of_many_labels_gives_the_keys_to_the_commonest(project):
    add(project, with_labels("ours", {"test": 1}))
    importer = Importer(project, Report())
    importer.add([with_labels("a", {f"kind {n}": n for n in range(1, 13)})])
    first = keys(project)
    assert [first[key] for key in "1230"] == ["kind 12", "test", "kind 11", "kind 4"]
    assert project.labels().named("kind 12").colour == PALETTE[3]
    importer.add([with_labels("b", {"kind 1": 30})])
    assert keys(project) == first | {"0": "kind 1"}


def test_keys_go_to_the_commonest_on_request_but_not_to_a_hidden_label(project):
    add(project, with_labels("a", {"test": 1, "site": 3, "side": 2}))
    before = keys(project)
    looks.set_hidden(project, label_id(project, "side"), True)
    looks.key_the_commonest(project)
    assert keys(project) == {"1": "site", "2": "test", "3": "problem", "4": "treatment"}
    project.undo()
    assert keys(project) == before


def test_a_label_with_no_key_or_colour_leaves_those_that_a_later_one_asks_for(tmp_path):
    scheme = from_toml(f'[labels.a]\n[labels.b]\nkey = 1\ncolour = "{PALETTE[0]}"')
    with Project.create(tmp_path / "own.cner", "ana", scheme) as project:
        assert [each[1:] for each in map(astuple, project.scheme().labels)] == [
            (PALETTE[1], "2"),
            (PALETTE[0], "1"),
        ]


def test_forty_labels_have_their_own_colours_and_repeated_ones_can_be_mended(project):
    add(project, with_labels("a", {f"kind {n}": 1 for n in range(38)}))
    assert len({label.colour for label in project.labels()}) == 41
    for label in list(project.labels())[8:16]:
        labels.recolour_label(project, label.id, PALETTE[0].lower())
    looks.tell_colours_apart(project)
    colours = [label.colour.upper() for label in project.labels()]
    assert (colours[0], len(set(colours))) == (PALETTE[0], 41)


def test_another_scheme_gets_an_outline_of_itself_for_a_guide(project):
    labels.rename_label(project, label_id(project, "problem"), "finding")
    assert "i2b2" in read_guide(project)
    set_scheme(project, from_toml('labels = ["*drug*", "side_effect"]\n[relations.causes]'))
    guide = read_guide(project)
    assert "i2b2" not in guide
    assert r"**causes**, from \*drug\*, side_effect to" in guide
