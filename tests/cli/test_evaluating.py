import csv
import json

import pytest

from cner_desktop.cli.console import table
from cner_desktop.formats import WRITABLE, Report, write_documents
from tests.cli.files import save
from tests.notes import marked

TEXT = "Stopped warfarin 5 mg for a bleed; takes aspirin 81 mg; no rash or fever; had an ECG."


def span(words, label, **more):
    start = TEXT.index(words)
    return {"id": words, "start": start, "end": start + len(words), "label": label, **more}


def link(kind, source, target):
    return {"type": kind, "from": source, "to": target}


GOLD = {
    "id": "n",
    "text": TEXT,
    "spans": [
        span("warfarin", "treatment", attributes={"use": "stopped"}),
        span("5 mg", "dose"),
        span("a bleed", "problem", assertion="present"),
        span("aspirin", "treatment", attributes={"use": "given"}),
        span("81 mg", "dose"),
        span("rash", "problem", assertion="absent"),
        span("fever", "problem", assertion="absent"),
        span("an ECG", "test"),
    ],
    "relations": [
        link("detail", "warfarin", "5 mg"),
        link("TrCP", "warfarin", "a bleed"),
        link("detail", "aspirin", "81 mg"),
    ],
}
PREDICTED = GOLD | {
    "spans": [
        span("warfarin", "treatment", attributes={"use": "given"}, scores={"use": 0.6}),
        span("5 mg", "dose"),
        span("a bleed", "problem", assertion="present"),
        span("takes", "test", score=0.4),
        span("aspirin", "treatment"),
        span("81", "dose"),
        span("rash", "test"),
        span("ECG", "problem"),
    ],
    "relations": [
        link("detail", "warfarin", "5 mg"),
        link("TrAP", "warfarin", "a bleed"),
        link("detail", "5 mg", "aspirin"),
    ],
}


@pytest.fixture(autouse=True)
def sides(folder):
    save("gold.jsonl", [GOLD])
    save("found.jsonl", [PREDICTED])


def counts(score):
    return score["tp"], score["fp"], score["fn"]


def test_attributes_and_relations_are_scored_beside_the_spans(cner):
    scores = json.loads(cner("evaluate", "gold.jsonl", "found.jsonl", "--json").stdout)
    assert (counts(scores["exact"]), counts(scores["overlap"])) == ((4, 4, 4), (5, 3, 3))
    assert counts(scores["attributes"]["use"]) == (0, 1, 2)
    assert scores["assertions"] == scores["attributes"]["assertion"]
    assert counts(scores["assertions"]) == (1, 0, 0)
    by_type = {name: counts(each) for name, each in scores["relations"]["labels"].items()}
    assert by_type == {"detail": (1, 1, 1), "TrCP": (0, 0, 1), "TrAP": (0, 1, 0)}
    tables = cner("evaluate", "gold.jsonl", "found.jsonl").stdout.split("\n\n")
    assert [each.split()[0] for each in tables] == [
        "Exact",
        "Overlap",
        "Assertion",
        "Use",
        "Relations",
    ]


def test_each_error_is_listed_by_kind(run, folder):
    assert "Listed 10 errors" in run("evaluate gold.jsonl found.jsonl --errors errors.csv")
    with (folder / "errors.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    columns = "kind", "gold_text", "gold", "predicted_text", "predicted"
    assert [tuple(map(row.get, columns)) for row in rows] == [
        ("wrong_attribute", "warfarin", "stopped", "warfarin", "given"),
        ("wrong_relation_type", "warfarin → a bleed", "TrCP", "warfarin → a bleed", "TrAP"),
        ("spurious_relation", "", "", "5 mg → aspirin", "detail"),
        ("spurious", "", "", "takes", "test"),
        ("wrong_attribute", "aspirin", "given", "aspirin", ""),
        ("missed_relation", "aspirin → 81 mg", "detail", "", ""),
        ("wrong_edges", "81 mg", "dose", "81", "dose"),
        ("wrong_label", "rash", "problem", "rash", "test"),
        ("missed", "fever", "problem", "", ""),
        ("wrong_label_and_edges", "an ECG", "test", "ECG", "problem"),
    ]
    run("evaluate gold.jsonl found.jsonl --errors errors.jsonl")
    first = json.loads((folder / "errors.jsonl").read_text("utf-8").splitlines()[0])
    assert [first[key] for key in ("note", "start", "end", "attribute", "score")] == [
        "n",
        8,
        16,
        "use",
        0.6,
    ]


def test_the_errors_overwrite_nothing(run, folder):
    save("mine.csv", "Mine")
    assert "--force" in run("evaluate gold.jsonl found.jsonl --errors mine.csv", 1)
    assert "is an input" in run("evaluate gold.jsonl found.jsonl --errors gold.jsonl --force", 1)
    save("notes/a.ann", "T1\tproblem 0 3\tShe\n")
    for gold in ("notes", "notes/a.ann"):
        assert "is an input" in run(f"evaluate {gold} found.jsonl --errors notes/a.txt --force", 1)
    run("evaluate gold.jsonl found.jsonl --errors errors.xlsx", 2)
    assert (folder / "mine.csv").read_text() == "Mine"
    assert json.loads((folder / "gold.jsonl").read_text()) == GOLD


def test_a_note_judges_only_what_it_was_finished_under(cner):
    spans = [each for each in GOLD["spans"] if each["label"] == "treatment"]
    early = {
        "text": TEXT,
        "spans": [span("warfarin", "treatment")],
        "known_labels": ["treatment", "dose"],
    }
    late = GOLD | {
        "spans": spans[:1],
        "relations": [],
        "known_labels": ["treatment", "dose"],
        "known_relations": ["detail"],
    }
    save("gold.jsonl", [early | {"id": "early"}, late])
    stopped = [spans[0], *PREDICTED["spans"][1:3]]
    guess = {"text": TEXT, "spans": stopped, "relations": PREDICTED["relations"][:2]}
    save("found.jsonl", [guess | {"id": "early"}, guess | {"id": "n"}])
    done = cner("evaluate", "gold.jsonl", "found.jsonl", "--json")
    scores = json.loads(done.stdout)
    assert (counts(scores["exact"]), counts(scores["relations"])) == ((2, 2, 0), (0, 1, 0))
    assert counts(scores["attributes"]["use"]) == (1, 0, 0)
    assert "Predicted relations not judged" in done.stderr


def test_an_attribute_that_the_predictions_never_state_is_named_and_not_scored(run):
    save("found.jsonl", [GOLD | {"spans": [span("warfarin", "treatment")], "relations": []}])
    assert "on both sides: 2 (assertion, use)" in run("evaluate gold.jsonl found.jsonl")


def test_a_table_shows_users_text_as_it_is_however_narrow_the_console(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    label = "[bold]x[/] :pill: " + "long " * 60 + "end"
    lines = table(["[red]Label", "F1"], [[label, "1.0"], ["\x1b[2J", "100.0"]]).splitlines()
    assert lines == [
        f"{'[red]Label':<{len(label)}}     F1",
        f"{label}    1.0",
        "\ufffd[2J".ljust(len(label)) + "  100.0",
    ]


def test_the_learning_curve_of_a_file(cner, folder):
    aids = ("cane", "walker", "crutch", "splint", "brace")
    notes = [marked(f"n{n}", f"Visit {n}. Uses a [{aids[n % 5]}|aid].") for n in range(10)]
    write_documents(notes, folder / "aids.jsonl", WRITABLE["jsonl"], Report())
    done = cner("curve", "aids.jsonl")
    header, *rows = (line.split() for line in done.stdout.splitlines())
    assert " ".join(header) == "Exact F1 Concepts 0 notes 2 notes 5 notes Last gain"
    assert next(row for row in rows if row[:1] == ["aid"])[:3] == ["aid", "5", "0.0"]
    assert "too few to tell" in done.stdout
    refused = cner("curve", "notes")
    assert (refused.returncode, "needs 10 finished notes" in refused.stderr) == (1, True)
