"""What arrives, as what, and what the command says of it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.corpus.models import current_model, use_model
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review.comments import add_comment, comments_on
from cner_desktop.project.review.suggestions import awaiting_suggestions
from cner_desktop.project.scheme import labels
from cner_model import Document, Entity
from tests.cli.files import PAIN, TEXT, posix_only, save
from tests.project.helpers import add, finish_with, label_id, marked, review


@pytest.fixture
def importing(project):
    """Imports a path, and returns all the project's notes by id."""

    def notes_after(path):
        report = Report()
        assert add(project, *read_documents([Path(path)], report)).faults == report.faults == []
        return {note.id: note for note in export_documents(project, Report(), suggestions=True)}

    return notes_after


def texts(notes):
    return {id: note.text for id, note in notes.items()}


def test_only_what_is_new_in_a_grown_folder_arrives(importing):
    save("in/jan/note1.txt", "January")
    assert texts(importing("in")) == {"note1": "January"}
    save("in/feb/note1.txt", "February")
    assert texts(importing("in")) == {"note1": "January", "feb/note1": "February"}
    save("in/mar/note1.txt", "February")
    expected = {"note1": "January", "feb/note1": "February", "mar/note1": "February"}
    assert texts(importing("in")) == texts(importing("in/feb")) == expected


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_only_what_is_new_in_a_table_without_ids_arrives(project, importing, name):
    def table(*rows):
        lines = ["day,text", *(f"{day},{text}" for day, text in rows)]
        save(
            name, "\n".join(lines) if name == "t.csv" else [{"day": d, "text": t} for d, t in rows]
        )
        return [(id, note.meta["day"], note.text) for id, note in importing(name).items()]

    rows = [("1", "Rash"), ("2", "No change"), ("2", "No change")]
    first = table(*rows)
    assert table(("0", "Gout"), *rows) == [*first, ("t-4", "0", "Gout")]
    grown = table(("3", "No change"), ("0", "Gout"), *rows)
    assert grown == [*first, ("t-4", "0", "Gout"), ("t-5", "3", "No change")]
    # The same rows on other days may be new notes, or the old ones with a column that moves.
    save(name, Path(name).read_text().replace("1", "7").replace("0", "8"))
    report = add(project, *read_documents([Path(name)], Report()))
    assert ['only in "day"' in fault for fault in report.faults] == [True, True]
    # Next month's table, under the same name.
    assert table(("4", "No change"), ("5", "Mole"))[5:] == [
        ("t-6", "5", "Mole"),
        ("t-7", "4", "No change"),
    ]


def test_one_id_and_text_for_two_patients_is_a_conflict(run):
    save("t.csv", "note_id,mrn,text\n1,A,Normal\n1,B,Normal\n")
    assert "another patient's" in run("import p t.csv", 1)
    assert "another patient" in run("convert t.csv --out o --format jsonl", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("notes --text-column body", "--text-column matches nothing"),
        ("in.jsonl --patient-column mrn", "--patient-column matches nothing"),
        ("in.jsonl --text-column deid", 'no column "deid"'),
        ("in.jsonl --id-column key", 'no column "key"'),
        ("in.jsonl --map-label Problem=dx", 'no label "Problem". They have "problem".'),
    ],
)
def test_an_option_that_matches_nothing_changes_nothing(run, folder, arguments, message):
    save("in.jsonl", [{"id": "a", "text": TEXT, "spans": [PAIN]}])
    assert message in run(f"import p {arguments}", 1)
    assert not (folder / "p.cner").exists()


def test_swapped_arguments_make_no_project(run, folder):
    run("import study notes")
    assert "The project comes first" in run("import notes study.cner", 2)
    assert not (folder / "notes.cner").exists()


@pytest.mark.parametrize("other", ["text", "original", "NOTE_TEXT_RAW"])
@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_the_text_that_was_not_chosen_goes_nowhere(run, folder, name, other):
    row = {"id": "1", other: "Zebedee has a bad rash", "deid_text": "X has a bad rash", "ward": "E"}
    save(name, [row] if name == "t.jsonl" else f"{','.join(row)}\n{','.join(row.values())}")
    run(f"convert {name} --out out.jsonl --format jsonl --text-column DEID_TEXT")
    note = json.loads((folder / "out.jsonl").read_text())
    assert note == {"id": "1", "text": "X has a bad rash", "meta": {"ward": "E"}}


def test_nor_does_it_from_a_project_that_holds_it_already(project):
    add(project, Document("a", "X has a bad rash", (), meta={"raw": "Zebedee has a bad rash"}))
    assert [note.meta for note in export_documents(project, Report())] == [{}]


REFUSED = {
    "brat": {"n.txt": "Has rash", "n.ann": "T1\tproblem 0 4\tgout"},
    "i2b2": {"n.txt": "Has rash", "n.con": 'c="gout" 1:1 1:1||t="problem"'},
    "jsonl": {"n.jsonl": [{"text": "Rash", "finished": True, "spans": [PAIN]}]},
    "doccano": {"n.jsonl": [{"text": "Rash", "label": [[0, 4, "problem"], [0]]}]},
    "conll": {"n.conll": "Has\tO\nrash\tB-problem\nnow\tX\n"},
    "label-studio": {
        "n.json": [{"data": {"text": "Rash"}, "annotations": [{"result": [{"type": "labels"}]}]}]
    },
    "taxonomy": {
        "n.json": [
            {
                "data": {"text": "Rash"},
                "annotations": [{"result": [{"type": "taxonomy", "value": {"start": 0}}]}],
            }
        ]
    },
    "ehost": {"n.txt": "Rash", "n.txt.knowtator.xml": "<annotations><annotation/></annotations>"},
}


@pytest.mark.parametrize("arrival", [None, "finished"])
@pytest.mark.parametrize("format", REFUSED)
def test_a_note_whose_spans_were_refused_is_not_finished(project, format, arrival):
    for name, content in REFUSED[format].items():
        save(f"in/{name}", content)
    save("in/sound.jsonl", [{"id": "sound", "text": TEXT, "spans": [PAIN]}])
    report = Report()
    add(project, *read_documents([Path("in")], report), arrival=arrival)
    assert (list(marked(project)), len(report.faults)) == (["sound"], 1)
    assert len(list(export_documents(project, Report(), suggestions=True))) == 2


def test_model_output_is_never_gold(run, cner):
    run("tag notes --out tagged --format xmi")
    assert "came with suggestions" in run("import p tagged/a.xmi")
    done = cner("evaluate", "tagged", "tagged")
    assert (done.returncode, done.stdout, "model output" in done.stderr) == (1, "", True)


def test_no_model_replaces_imported_suggestions_unasked(run, exported, folder):
    save(
        "in.jsonl", [{"id": "a", "text": TEXT, "finished": False, "spans": [PAIN | {"label": "x"}]}]
    )
    run("import p in.jsonl --scheme concepts")
    said = run("suggest p")
    assert exported("p", "--suggestions")["a"]["spans"] == [PAIN | {"label": "x"}]
    assert "Kept the imported suggestions of 1 note" in said
    with Project.open(folder / "p.cner", "ana") as project:
        use_model(project, current_model(project))
        assert awaiting_suggestions(project) == []
    run("suggest p --replace")
    assert exported("p", "--suggestions")["a"]["spans"][0]["label"] == "problem"


def test_importing_a_project_brings_everyones_work_and_comments(run, project, folder):
    add(project, Document("disputed", TEXT, (Entity(0, 3, "test"),)), annotator="ben")
    add(project, Document("disputed", TEXT, ()), annotator="cy")
    add(project, Document("begun", TEXT, (Entity(4, 10, "test", score=0.5),)))
    note = review(project, "begun")
    corrections.remove(note, note.open_suggestions[0])
    corrections.mark(note, 11, 21, label_id(project, "problem"))
    add_comment(project, note.note_id, "Ask the ward")
    run("import copy study.cner")
    assert "People's work" not in run("import copy study.cner")
    with Project.open(folder / "copy.cner", "ana") as copy:
        assert [marked(copy, who) for who in ("ben", "cy")] == [
            {"disputed": {"She": "test"}},
            {"disputed": {}},
        ]
        begun = review(copy, "begun")
        assert (begun.status, [mark[:2] for mark in begun.marks]) == ("started", [(11, 21)])
        assert comments_on(copy, begun.note_id) == comments_on(project, note.note_id) != []
    said = run("import flat study.cner --annotator di")
    assert ("Comments left out: 1" in said, "Unfinished versions left out: 1" in said) == (
        True,
        True,
    )


@pytest.mark.parametrize("format", ["jsonl", "brat", "i2b2", "conll", "doccano", "prodigy"])
def test_an_export_remembers_the_labels_that_a_note_was_finished_under(
    cner, project, folder, format
):
    add(project, Document("early", TEXT), Document("late", TEXT))
    finish_with(project, "early")
    labels.add_label(project, "drug")
    finish_with(project, "late", aspirin="drug")
    out = folder / f"gold{getattr(WRITABLE[format].writer, 'suffix', '')}"
    write_documents(export_documents(project, Report()), out, WRITABLE[format], Report())
    aspirin = {"start": 29, "end": 36, "label": "drug", "score": 0.9}
    save("found.jsonl", [{"id": id, "text": TEXT, "spans": [aspirin]} for id in ("early", "late")])
    exact = json.loads(cner("evaluate", out, "found.jsonl", "--json").stdout)["exact"]
    assert (exact["tp"], exact["fp"], exact["fn"]) == (1, 0, 0)


@posix_only
def test_an_import_that_runs_out_of_disk_says_what_it_added_and_can_be_completed(cner, run):
    import resource

    save("t.csv", "text\n" + "".join(f"Note {number} {'rash ' * 200}\n" for number in range(4000)))
    done = cner(
        *("import", "p", "t.csv"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000)),
    )
    with closing(sqlite3.connect("p.cner")) as file:
        (added,) = file.execute("SELECT count(*) FROM notes").fetchone()
    assert (done.returncode, 0 < added < 4000, "not changed" in done.stderr) == (1, True, False)
    assert f"Imported {added:,} new notes." in done.stderr
    assert f"Imported {4000 - added:,} new notes." in run("import p t.csv")


def test_labels_have_a_limit_and_a_linear_cost_below_it(run, folder, exported):
    def notes(count, kinds):
        spans = ([{"start": 0, "end": 4, "label": f"l{n % kinds}"}] for n in range(count))
        save("in.jsonl", [{"id": n, "text": "Rash", "spans": each} for n, each in enumerate(spans)])

    notes(600, 600)
    assert "past the limit of 500 labels" in run("import p in.jsonl", 1)
    assert not (folder / "p.cner").exists()
    for name, kinds in (("few", 3), ("many", 497)):
        notes(1000, kinds)
        run(f"import {name} in.jsonl --scheme concepts")
    assert (folder / "many.cner").stat().st_size < 1.5 * (folder / "few.cner").stat().st_size
    assert len(exported("many")["0"]["known_labels"]) == 500


def test_a_row_number_or_an_added_column_makes_no_new_notes(importing):
    save("t.csv", ",text\n0,Rash\n1,Gout")
    importing("t.csv")
    save("t.csv", ",mrn,text\n0,C,Mole\n1,A,Rash\n2,B,Gout")
    assert texts(importing("t.csv")) == {"t-1": "Rash", "t-2": "Gout", "t-3": "Mole"}


def test_a_folder_that_holds_its_own_export_gives_no_second_note(run):
    run("import p notes")
    run("tag notes --out notes/out")
    assert "Imported 0 new notes." in run("import p notes")
    assert "lies in an input" in run("tag notes --out notes/out --force", 1)


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_a_second_text_is_left_out_of_every_row(run, folder, name):
    rows = [
        {"before": "Zebedee Z. Zedson", "after": "[NAME]"},
        {
            "before": "Zebedee Z. Zedson of 12 Elm St called about a rash",
            "after": "[NAME] called about a rash",
        },
    ]
    lines = ["before,after", *(",".join(row.values()) for row in rows)]
    nested = [{"after": row["after"], "meta": {"raw": row["before"]}} for row in rows]
    save(name, rows + nested if name == "t.jsonl" else "\n".join(lines))
    run(f"convert {name} --out out.jsonl --format jsonl --text-column after")
    assert "Zebedee" not in (folder / "out.jsonl").read_text()


def test_spans_of_the_text_that_was_passed_over_are_not_gold(run, exported):
    save("in.jsonl", [{"text": TEXT, "deid": f"X {TEXT}", "spans": [PAIN]}])
    assert 'may count in its "text"' in run("import p in.jsonl --text-column deid", 1)
    assert exported("p") == {}


def test_model_output_that_was_renamed_moved_or_kept_is_not_gold(project, folder):
    notes = [Document(name, TEXT, (Entity(0, 3, "test", score=0.5),)) for name in "abc"]
    for format in ("brat", "xmi"):
        write_documents(notes, folder / format, WRITABLE[format], Report())
    (folder / "brat/done").mkdir()
    for suffix in (".txt", ".ann"):
        (folder / f"brat/a{suffix}").rename(f"brat/renamed{suffix}")
        (folder / f"brat/b{suffix}").rename(f"brat/done/b{suffix}")
        save(f"brat/c{suffix}", Path(f"brat/c{suffix}").read_text() + "\n")
    write_documents(notes[2:], folder / "brat", WRITABLE["brat"], Report(), force=True)
    alone = (folder / "xmi/a.xmi").rename("alone.xmi")
    for path, count in ((folder / "brat", 3), (*folder.glob("brat/cner-kept-*"), 1), (alone, 1)):
        assert [note.is_finished for note in read_documents([path], Report())] == [False] * count


def test_a_second_file_of_suggestions_replaces_the_first_only_when_asked(run, exported):
    for name in ("first", "second"):
        save(name, [{"id": "a", "text": TEXT, "spans": [PAIN | {"label": name, "score": 0.5}]}])
    run("import p first")
    for arguments, status, label in (("", 1, "first"), ("--replace", 0, "second")):
        run(f"import p second {arguments}", status)
        assert exported("p", "--suggestions")["a"]["spans"][0]["label"] == label


@pytest.mark.parametrize("format", ["jsonl", "label-studio", "conll"])
def test_an_export_under_any_name_comes_back_as_its_notes(folder, format):
    notes = [Document(name, TEXT, ()) for name in "ab"]
    write_documents(notes, folder / "out", WRITABLE[format], Report())
    assert [note.id for note in read_documents([folder / "out"], Report())] == ["a", "b"]


def test_a_projects_own_hand_out_is_to_be_merged_and_not_imported(run, cner):
    run("import p notes")
    run("deal p ben --out out")
    done = cner("import", "p", "out/p - ben.cner")
    assert (done.returncode, "cner merge" in done.stderr) == (1, True)
