import json
import os

import pytest

from cner_model.annotations.built_in import CHART_REVIEW, CONCEPTS
from cner_model.annotations.scheme_files import from_toml
from tests.cli.files import PAIN, TEXT, save


@pytest.mark.parametrize("workers", [1, 2])
def test_tagging_suggests_only_what_the_scheme_holds(run, folder, workers):
    save("mine.toml", 'labels = ["treatment", "site"]')
    said = run(f"tag notes --out o.jsonl --scheme mine.toml --workers {workers}")
    spans = json.loads((folder / "o.jsonl").read_text())["spans"]
    assert {span["label"] for span in spans} == {"treatment"}
    assert "the scheme lacks them: 2 (problem, test)" in said
    assert "has not learnt to suggest: 1 (site)" in said


def test_tagging_refuses_a_scheme_that_has_none_of_the_models_labels(run, folder):
    save("mine.toml", 'labels = ["site"]')
    assert "can suggest nothing" in run("tag notes --out o.jsonl --scheme mine.toml", 1)
    assert not (folder / "o.jsonl").exists()


def test_only_chart_review_brings_use_and_details(run, folder, exported):
    def suggested(record):
        spans = {span["label"]: span.get("attributes") for span in record["spans"]}
        return spans, [each["type"] for each in record.get("relations", ())]

    save("visit.txt", "Stopped warfarin 5 mg last week.")
    plain, whole = (
        ({"treatment": None}, []),
        ({"treatment": {"use": "stopped"}, "dose": None}, ["detail"]),
    )
    for flags, expected in (("", plain), ("--scheme chart-review", whole)):
        assert "left out" not in run(f"tag visit.txt --out o.jsonl --force {flags}")
        assert suggested(json.loads((folder / "o.jsonl").read_text())) == expected
    run("import p visit.txt")
    assert run("suggest p") == "Made suggestions for 1 note.\n"
    assert suggested(exported("p", "--suggestions")["visit"]) == plain
    run("scheme p --set chart-review")
    run("suggest p")
    assert suggested(exported("p", "--suggestions")["visit"]) == whole


def scheme_of(cner, project):
    return from_toml(cner("scheme", project).stdout)


def test_a_scheme_is_named_printed_edited_and_set(cner, run):
    run("import p notes --scheme chart-review")
    assert scheme_of(cner, "p").known == CHART_REVIEW.known
    save("p.toml", printed := cner("scheme", "p").stdout)
    assert "this scheme already" in run("scheme p --set p.toml")
    save("p.toml", printed + '\n[labels."größe"]\n')
    assert "Added labels: größe." in run("scheme p --set p.toml")
    ascii_console = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "größe" in from_toml(cner("scheme", "p", env=ascii_console).stdout).label_names


def test_a_new_project_takes_the_files_scheme_and_an_old_one_only_gains(cner, run):
    save("mine.jsonl", [{"text": TEXT, "spans": [PAIN | {"label": "symptom"}]}])
    run("import own mine.jsonl")
    run("import plain notes")
    assert scheme_of(cner, "own").label_names == ("symptom",)
    assert scheme_of(cner, "plain").known == CONCEPTS.known
    assert "added to the project's scheme" in run("import own notes --scheme concepts")
    assert scheme_of(cner, "own").label_names == ("symptom", *CONCEPTS.label_names)


def test_a_bad_scheme_makes_no_project(run, folder):
    save("bad.toml", "[labels.a]\n[attributes.b]\nlabels = ['c']")
    run("import p notes --scheme bad.toml", 2)
    assert not (folder / "p.cner").exists()


def test_setting_a_scheme_deletes_work_only_by_force(run, exported):
    save("mine.jsonl", [{"id": "n", "text": TEXT, "spans": [PAIN | {"label": "symptom"}]}])
    run("import p mine.jsonl")
    assert "--force deletes" in run("scheme p --set concepts", 1)
    assert len(exported("p")["n"]["spans"]) == 1
    assert "Deleted 1 span" in run("scheme p --set concepts --force")
    assert exported("p")["n"]["spans"] == []


def test_suggesting_names_the_labels_that_the_scheme_lacks_until_they_are_added(run, exported):
    def suggested():
        return {span["label"] for span in exported("p", "--suggestions")["a"]["spans"]}

    save("none.toml", 'labels = ["site"]')
    save("some.toml", 'labels = ["site", "treatment"]')
    run("import p notes --scheme none.toml")
    assert "can suggest nothing" in run("suggest p", 1)
    run("scheme p --set some.toml")
    assert 'not suggested: "problem" and "test"' in run("suggest p")
    assert suggested() == {"treatment"}
    run("scheme p --set concepts")
    assert run("suggest p") == "Made suggestions for 1 note.\n"
    assert suggested() == {"problem", "treatment"}
