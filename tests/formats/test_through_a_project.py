"""What came in goes back out, by way of the real commands and a project's corrections."""

import json

import pytest

from cner_desktop.formats import Report, read_documents
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.review import corrections, linking
from cner_desktop.project.scheme import labels
from tests.formats import test_i2b2 as i2b2
from tests.formats.brat_files import ANN, TEXT, difference, exported, objections
from tests.project.helpers import add, label_id, review


@pytest.fixture
def run(cner, tmp_path):
    def command(*arguments):
        done = cner(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return command


def contents(folder, *suffixes):
    paths = (path for path in folder.iterdir() if path.suffix in suffixes)
    return {path.name: path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("corpus", "lines"),
    [
        ("data/public/maccrobat", 59_638),
        ("samples/brat/bio", 85),
        ("samples/brat-discontinuous/brat", 8),
    ],
)
def test_a_public_corpus_comes_back_byte_for_byte(run, shared, tmp_path, corpus, lines):
    run("import", "p.cner", shared / corpus)
    run("export", "p.cner", "exported", "--format", "brat")
    run("convert", shared / corpus, "--out", "notes.jsonl", "--format", "jsonl")
    run("convert", "notes.jsonl", "--out", "converted", "--format", "brat")
    theirs = contents(shared / corpus, ".txt", ".ann")
    assert sum(len(data.splitlines()) for name, data in theirs.items() if ".ann" in name) == lines
    for out in ("exported", "converted"):
        assert contents(tmp_path / out, ".txt", ".ann") == theirs


def test_i2b2_relations_are_stored_written_and_scored(run, tmp_path):
    for folder, rel in (("gold", i2b2.REL), ("turned", i2b2.TURNED)):
        (tmp_path / folder).mkdir()
        for name, content in (("n.txt", i2b2.TEXT), ("n.con", i2b2.CON), ("n.rel", rel)):
            (tmp_path / folder / name).write_bytes(content.encode())
    run("import", "p.cner", "turned")
    run("export", "p.cner", "out", "--format", "i2b2")
    kinds = ".txt", ".con", ".ast", ".rel"
    assert contents(tmp_path / "out", *kinds) == contents(tmp_path / "turned", *kinds)
    scored = json.loads(run("evaluate", "gold", "out", "--json"))["relations"]
    assert (scored["tp"], scored["fp"], scored["fn"]) == (2, 0, 0)


@pytest.fixture
def note(project, read):
    assert add(project, *read({"n.txt": TEXT, "n.ann": ANN})).faults == []
    return review(project, "n")


@pytest.fixture
def changes(project, tmp_path):
    def run():
        (gold,) = export_documents(project, Report())
        went, came = difference(ANN, exported(gold, tmp_path / "out"))
        assert objections(tmp_path / "out") == []
        return [line.split("\t")[0] for line in went], came

    return run


def marked(note, words):
    return next(each for each in note.annotations if each.words(TEXT) == words)


def test_corrections_touch_only_their_lines_and_undo_brings_them_back(project, note, changes):
    corrections.remove(note, marked(note, "COX1"))
    corrections.resize(note, marked(note, "right knee pain"), 47, 56)
    corrections.set_attribute(note, marked(note, "left knee pain"), "assertion", "possible")
    corrections.mark(note, 30, 32, label_id(project, "Drug"))
    linking.link(note, "Treats", marked(note, "No"), marked(note, "knee pain"))
    corrections.finish(note)
    assert changes() == (
        ["T3", "T7", "T8", "E1", "A1", "N2", "*"],
        [
            "T7\tProblem 47 56\tknee pain",
            "T8\tProblem 47 56\tknee pain",
            "E1\tInhibition:T2 Cause:T1",
            "A1\tAssertion T6 possible",
            "*\tEquiv TT4b T1",
            "T13\tDrug 30 32\tNo",
            "R8\tTreats Drug:T13 Problem:T7",
        ],
    )
    for _ in range(6):
        project.undo()
    assert changes() == ([], [])


def test_a_label_renamed_in_the_project_changes_its_spans_and_events(project, note, changes):
    labels.rename_label(project, label_id(project, "Onset"), "First seen")
    assert changes() == (
        ["T11", "E5"],
        ["T11\tFirst_seen 63 67\tthen", "E5\tFirst_seen:T11 Theme:E3 Theme2:E4"],
    )


def test_our_export_of_a_corrected_note_is_imported_as_the_same_work(project, note, changes):
    labels.rename_label(project, label_id(project, "Onset"), "First seen")
    changes()
    (back,) = read_documents([project.path.parent / "out"], Report())
    assert add(project, back).faults == []
    assert "First_seen" not in project.scheme().label_names
    assert changes()[0] == ["T11", "E5"]
