"""Writing destroys nothing of the user's, and leaves note text nowhere else."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_desktop.project.corpus.models import import_model, use_model
from cner_desktop.project.project import Project
from cner_desktop.project.review.review import Review
from cner_desktop.project.storage.backups import make_backup
from cner_model import CnerError, Document, Entity
from tests.cli.files import PAIN, TEXT, posix_only, save

OWN_LABELS = "T1\tmine 0 3\tShe\n"


def kept(folder):
    return {path.name: path.read_text() for path in Path(folder).glob("cner-kept-*/*")}


def test_exporting_into_the_notes_own_folder_keeps_them(run):
    save("notes/a.ann", OWN_LABELS)
    run("import p notes")
    assert "moved to notes/cner-kept-" in run("export p notes --force").replace(os.sep, "/")
    assert kept("notes") == {"a.txt": TEXT, "a.ann": OWN_LABELS}
    (note,) = read_documents([Path("notes")], report := Report())
    assert (note.tokenised, report.faults) == (True, [])


def test_force_renews_our_own_files_and_keeps_those_changed_since(run):
    save("in.jsonl", [{"id": name, "text": TEXT, "spans": [PAIN]} for name in "ab"])
    run("convert in.jsonl --out out --format brat")
    assert "moved" not in run("convert in.jsonl --out out --format brat --force")
    for labels in (OWN_LABELS, OWN_LABELS.replace("mine", "later")):
        save("out/b.ann", labels)
        run("convert in.jsonl --out out --format brat --force")
    saved = sorted(path.read_text() for path in Path("out").glob("cner-kept-*/*"))
    assert saved == [OWN_LABELS.replace("mine", "later"), OWN_LABELS]


def test_a_new_model_takes_the_old_ones_place_only_once_it_is_there(run, tiny_model, folder):
    save("in.jsonl", [{"text": TEXT, "spans": [PAIN]}])
    train = f"train in.jsonl --from {tiny_model} --out m --epochs 1 --force"
    run(train)
    save("m/remarks.txt", "Mine")
    old = (folder / "m/model.json").read_text()
    script = """
import sys
def refuse(event, arguments):
    if event == "os.rename" and str(arguments[0]) == ".m.new":
        raise PermissionError(13, "In use")
sys.addaudithook(refuse)
from cner_desktop.cli import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script, *train.split()], capture_output=True)
    assert (done.returncode, (folder / "m/model.json").read_text()) == (1, old)
    run(train)
    assert (folder / "m/model.json").read_text() != old
    assert kept("m") == {"remarks.txt": "Mine"}
    assert sorted(path.name for path in folder.iterdir()) == ["in.jsonl", "m", "notes"]


@posix_only
@pytest.mark.parametrize("name", WRITABLE)
def test_an_export_is_its_owners_alone(name, folder):
    notes, out = [Document("n", TEXT, (Entity(0, 3, "problem"),))], folder / "out"
    for _ in range(2):
        write_documents(notes, out, WRITABLE[name], Report(), force=True)
        written = [out, *out.glob("*")]
        assert {path.stat().st_mode & 0o077 for path in written} == {0}


@posix_only
def test_an_export_goes_through_a_link_or_a_pipe(run, folder):
    run("import p notes")
    save("safe/real.jsonl", "")
    (folder / "link").symlink_to("safe/real.jsonl")
    os.mkfifo("pipe")
    run("export p link --format jsonl --suggestions")
    assert (folder / "link").is_symlink()
    assert json.loads(written := (folder / "safe/real.jsonl").read_text())["text"] == TEXT
    # Open at both ends, so that neither side waits for the other.
    pipe = os.open("pipe", os.O_RDWR | os.O_NONBLOCK)
    run("export p pipe --format jsonl --suggestions")
    assert ((folder / "pipe").is_fifo(), os.read(pipe, 9999).decode()) == (True, written)
    os.close(pipe)
    (folder / "other").symlink_to("p.cner")
    assert "is a project" in run("export p other --format jsonl --suggestions --force", 1)


@posix_only
def test_a_linked_projects_backups_and_models_lie_with_the_file(run, folder, tiny_model):
    with Project.create(folder / "safe/p.cner", "ana") as project:
        use_model(project, import_model(project, tiny_model))
        make_backup(project.database)
    (folder / "link.cner").symlink_to("safe/p.cner")
    # Where release 9a320a5 put them.
    (folder / "safe/p.cner-files").rename("link.cner-files")
    run("import link.cner notes --replace")
    assert sorted(path.name for path in folder.iterdir()) == ["link.cner", "notes", "safe"]
    assert len(list(folder.glob("safe/p.cner-files/backups/*"))) == 3
    run("check safe/p.cner")
    assert "safe" in run("restore link.cner --backup 1")


def stopped_midway(command, leftover, how):
    process = subprocess.Popen([sys.executable, "-m", "cner_desktop", *command.split()])
    while not leftover():
        assert process.poll() is None, "It ended before it could be stopped."
        time.sleep(0.001)
    process.send_signal(how)
    process.wait()


@pytest.fixture
def many(run):
    save("many.jsonl", [{"id": f"n{number}", "text": TEXT * 20} for number in range(3000)])
    run("import p many.jsonl")


@posix_only
def test_the_next_export_clears_what_a_killed_one_left(run, many, folder):
    (folder / "out").mkdir()
    command = "export p out --format brat --suggestions"
    stopped_midway(command, lambda: next(folder.glob("out/.*/*/*.txt"), None), signal.SIGKILL)
    run(command)
    assert list(folder.rglob(".*")) == []


def test_an_export_leaves_a_running_ones_files_alone(folder):
    def notes():
        yield Document("a", TEXT)
        write_documents([Document("b", TEXT)], folder / "second", WRITABLE["brat"], Report())
        yield Document("c", TEXT)

    assert write_documents(notes(), folder / "first", WRITABLE["brat"], Report()) == 2
    assert len(list(folder.glob("first/*.txt"))) == 2


@posix_only
@pytest.mark.parametrize("how", ["SIGTERM", "SIGKILL"])
def test_the_same_command_completes_a_deal_that_was_stopped(run, many, folder, how):
    command = "deal p ben cy --out out"
    stopped_midway(command, lambda: next(folder.glob("out/.*"), None), getattr(signal, how))
    assert run(command).count("gets 1,500") == 2
    assert sorted(path.name for path in (folder / "out").iterdir()) == [
        "p - ben.cner",
        "p - cy.cner",
    ]


def test_a_hand_out_has_only_the_columns_and_the_model_that_the_lead_names(run, folder, tiny_model):
    save("t.csv", "note_id,mrn,Name,Ward,text\n1,P4711,Zebedee,East,Has a rash\n")
    run("import p t.csv")
    with Project.open(folder / "p.cner", "ana") as lead:
        use_model(lead, import_model(lead, tiny_model))
    run("deal p ben --out bare")
    (bare,) = (folder / "bare").iterdir()
    assert not any(word in bare.read_bytes() for word in (b"P4711", b"Zebedee", b"East"))
    assert 'no column "wrad"' in run("deal p ben --out named --again --column wrad", 1)
    run("deal p ben --out named --again --column ward --column patient --with-model")
    with Project.open(folder / "named/p - ben.cner", "ben") as theirs:
        assert (Review(theirs, 1).patient, Review(theirs, 1).meta) == ("P4711", {"Ward": "East"})
    assert len(list(folder.glob("named/*-files/models/*/model.json"))) == 1


def test_notes_dealt_again_blind_are_blind_and_stay_so(run, folder):
    save("in.jsonl", [{"text": TEXT, "spans": [PAIN | {"score": 0.9}]}])
    run("import p in.jsonl")
    for out, options in {"1": "", "2": "--again --blind", "3": "--again"}.items():
        run(f"deal p ben --out {out} {options}")
        with Project.open(folder / out / "p - ben.cner", "ben") as theirs:
            note = Review(theirs, 1)
            assert (note.dealt_blind, len(note.suggestions)) == (out != "1", out == "1")
    run("deal p ben --out 4 --again --most 1", 2)


def test_a_table_past_excels_last_column_is_refused(folder):
    meta = {f"column {number}": "x" for number in range(16_384)}
    note = Document("n", TEXT, (Entity(0, 3, "problem"),), meta=meta)
    with pytest.raises(CnerError, match="16,395 columns, past Excel's limit"):
        write_documents([note], folder / "out.xlsx", WRITABLE["xlsx"], Report())
    assert not (folder / "out.xlsx").exists()


@posix_only
def test_a_link_to_a_disk_that_is_not_there_is_left_alone(run, folder):
    (folder / "p.cner").symlink_to("disk/p.cner")
    assert "Is its disk connected?" in run("import p.cner notes", 1)
    (folder / "disk").mkdir()
    run("import p.cner notes")
    assert ((folder / "p.cner").is_symlink(), (folder / "disk/p.cner").is_file()) == (True, True)


def test_force_leaves_another_tools_model(run, folder):
    save("web/model.json", '{"format": "layers-model"}')
    assert "no model of ours" in run("train notes --out web --force", 1)


def test_an_earlier_exports_other_notes_are_named(folder):
    for name in "ab":
        report = Report()
        write_documents(
            [Document(name, TEXT)], folder / "out", WRITABLE["brat"], report, force=True
        )
    assert report.notice_lines() == ["Notes whose files from an earlier export stay: 1 (a)."]


@pytest.mark.parametrize(
    ("command", "start"),
    [
        ("convert in.jsonl --out o.jsonl", '{"id":"n","text"'),
        ("convert in.jsonl --out o.CONLL", "-DOCSTART-"),
        ("tag in.jsonl --out o.csv", '"patient_id","note_id"'),
        ("export p o.html", "<!doctype html>"),
        ("export p o.csv --format jsonl", '{"id":"n","text"'),
    ],
)
def test_an_extension_chooses_the_format_unless_one_is_named(run, folder, command, start):
    save("in.jsonl", [{"id": "n", "text": TEXT, "spans": [PAIN]}])
    run("import p in.jsonl")
    run(command)
    (out,) = folder.glob("o.*")
    assert out.read_text("utf-8-sig").lower().startswith(start.lower())
