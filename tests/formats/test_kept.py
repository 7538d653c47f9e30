"""What a note keeps of its file: never more than it now says, and only beside its own text."""

import json
from dataclasses import replace

import pytest

from cner_desktop.formats import (
    WRITABLE,
    Columns,
    ReadOptions,
    Report,
    read_documents,
    write_documents,
)
from cner_desktop.project.corpus.documents import export_documents
from tests.formats import test_i2b2 as i2b2
from tests.formats.brat_files import ANN, TEXT, exported
from tests.project.helpers import add

OF_ANOTHER_TEXT = "Kept files left out, as they belong to another text"
SEEN = {
    "n.txt": "Seen by Dr Quill.",
    "n.ann": "T1\tname 11 16\tQuill\n#1\tAnnotatorNotes T1\tZebedee Quill\n",
}


@pytest.fixture
def record_of(tmp_path, report):
    def run(note):
        write_documents([note], tmp_path / "out.jsonl", WRITABLE["jsonl"], report, force=True)
        return json.loads((tmp_path / "out.jsonl").read_bytes())

    return run


def test_jsonl_holds_nothing_of_what_was_deleted_or_changed(read, record_of, tmp_path, report):
    (note,) = read({"n.txt": TEXT, "n.ann": ANN})
    note = note.mapped(lambda e: None if e.id == "T9" else e.with_attribute("Tag", None))
    kept = record_of(note)["kept"]["brat"]
    assert [word for word in ("Rash", "maculopapular", "mild", "daily") if word in kept] == []
    assert report.notices["Comments left out with the annotation that they refer to"] == 2
    (back,) = read_documents([tmp_path / "out.jsonl"], Report())
    assert kept == exported(note, tmp_path / "direct") == exported(back, tmp_path / "by-jsonl")


def test_jsonl_holds_no_i2b2_line_of_a_deleted_relation(read, record_of):
    (note,) = read({"n.txt": i2b2.TEXT, "n.con": i2b2.CON, "n.rel": i2b2.TURNED})
    assert record_of(note)["kept"]["i2b2"] == note.kept["i2b2"]
    assert "kept" not in record_of(replace(note, relations=()))


@pytest.mark.parametrize("name", WRITABLE)
def test_no_writer_takes_lines_that_were_kept_for_another_text(read, tmp_path, report, name):
    (note,) = read(SEEN)
    scrubbed, out = replace(note, text=note.text.replace("Quill", "XXXXX")), tmp_path / "o"
    write_documents([scrubbed], out / "notes", WRITABLE[name], report)
    assert [
        path for path in out.rglob("*") if path.is_file() and b"Quill" in path.read_bytes()
    ] == []
    assert report.notices[OF_ANOTHER_TEXT] == 1


@pytest.mark.parametrize(
    ("change", "options"),
    [
        ({"text": "Seen by Dr XXXXX."}, {}),
        ({"clean": "Seen by Dr XXXXX."}, {"columns": Columns(text="clean")}),
        ({"kept": {"brat": SEEN["n.ann"]}}, {}),
        ({"spans": None}, {}),
    ],
    ids=["changed", "another chosen", "no digest", "no spans"],
)
def test_reading_drops_a_file_that_is_not_the_notes(read, record_of, tmp_path, change, options):
    (tmp_path / "n.jsonl").write_text(json.dumps(record_of(*read(SEEN)) | change))
    (note,) = read_documents([tmp_path / "n.jsonl"], report := Report(), ReadOptions(**options))
    assert (note.kept, note.meta) == ({}, {})
    assert [n for what, n in report.notices.items() if what.startswith("Kept files")] == [1]


SPANS = "T1\tproblem 0 5\tFever\nT2\tproblem 7 12\tcough\n"
RENUMBERED = "T8\tproblem 7 12\tcough\nT9\tproblem 0 5\tFever\n"


@pytest.mark.parametrize(
    ("bens", "counted"),
    [
        (SPANS + "E1\tproblem:T2 Cause:T1\n*\tSame T1 T2\n", [1]),
        (SPANS + "E1\tproblem:T1 Cause:T2\n", [1]),
        (RENUMBERED + "*\tSame T8 T9\nE4\tproblem:T9 Cause:T8\n", []),
    ],
    ids=["another event", "no equivalence", "other ids"],
)
def test_gold_is_counted_where_annotators_kept_lines_differ(project, read, bens, counted):
    for annotator, ann in (
        ("ana", SPANS + "E1\tproblem:T1 Cause:T2\n*\tSame T1 T2\n"),
        ("ben", bens),
    ):
        add(project, *read({"n.txt": "Fever, cough.", "n.ann": ann}), annotator=annotator)
    assert len(list(export_documents(project, report := Report()))) == 1
    assert [n for what, n in report.notices.items() if "kept lines" in what] == counted
