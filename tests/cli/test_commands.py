import json
import shutil

import pytest

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_desktop.project.project import Project
from cner_desktop.project.team.audit import audit_trail
from tests.cli.files import TEXT


def test_import_suggest_export_and_evaluate(cner, folder):
    assert "Imported 1 new note" in cner("import", "study", "notes").stderr
    assert cner("import", "study", "notes").returncode == 0
    assert cner("suggest", "study.cner").returncode == 0
    assert "no finished notes" in cner("export", "study", "none").stderr
    assert cner("export", "study", "out", "--suggestions").returncode == 0
    assert 'c="chest pain" 1:2 1:3||t="problem"||a="absent"' in (folder / "out/a.ast").read_text()
    assert cner("import", "gold", "out", "--as", "finished").returncode == 0
    scores = json.loads(cner("evaluate", "gold.cner", "study.cner", "--json").stdout)
    assert scores["exact"]["f1"] == scores["overlap"]["labels"]["problem"]["recall"] == 1
    assert "came with suggestions" in cner("import", "again", "out").stderr
    assert cner("import", "again", "notes").returncode == 0
    assert cner("check", "study").returncode == 0


def test_real_notes_keep_every_concept_on_their_way_to_i2b2(cner, folder, shared):
    gold = shared / "data/measuring/score.jsonl"
    (folder / "real").mkdir()
    for note in read_documents([gold], Report()):
        (folder / "real" / f"{note.id}.txt").write_bytes(note.text.encode())
    for step in ("import p real", "suggest p", "export p out --suggestions"):
        assert cner(*step.split()).returncode == 0
    scored = (cner("evaluate", gold, each, "--json") for each in ("out", "p.cner"))
    exported, suggested = (json.loads(done.stdout)["exact"] for done in scored)
    assert exported == suggested
    assert exported["f1"] >= 0.82


def test_the_official_scorers_test_vector(cner, folder):
    sides = {
        "gold": [(0, 2, "problem"), (4, 5, "test"), (7, 8, "treatment"), (10, 10, "problem")],
        "system": [(0, 2, "problem"), (4, 5, "treatment"), (8, 9, "treatment"), (12, 12, "test")],
    }
    for side, concepts in sides.items():
        (folder / side).mkdir()
        (folder / side / "n.txt").write_text(" ".join("abcdefghijklm"))
        lines = (
            f'c="{" ".join("abcdefghijklm"[a : b + 1])}" 1:{a} 1:{b}||t="{label}"\n'
            for a, b, label in concepts
        )
        (folder / side / "n.con").write_text("".join(lines))
    scores = json.loads(cner("evaluate", "gold", "system", "--json").stdout)
    counted = {"any": scores["exact_span"], "all": scores["exact"], **scores["exact"]["labels"]}
    assert {name: (c["tp"], c["fn"], c["fp"]) for name, c in counted.items()} == {
        "any": (2, 2, 2),
        "all": (1, 3, 3),
        "problem": (1, 1, 0),
        "treatment": (0, 1, 2),
        "test": (0, 1, 1),
    }
    compared = cner("compare", "gold", "system", "gold", "--json")
    assert json.loads(compared.stdout)["exact"]["gain"] == 0.75
    assert "mean little" in compared.stderr


def test_several_workers_find_what_one_does(cner, folder, tiny_model, sample_notes):
    lines = (json.dumps({"text": f"{n} {note.text}"}) for n in range(8) for note in sample_notes)
    (folder / "many.jsonl").write_text("\n".join(lines))
    for workers in (1, 2):
        options = "--format", "jsonl", "--model", tiny_model, "--workers", workers
        assert cner("tag", "many.jsonl", "--out", f"{workers}.jsonl", *options).returncode == 0
    assert (folder / "1.jsonl").read_bytes() == (folder / "2.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("import p notes missing.txt", 1, "missing.txt: there is no such file"),
        ("suggest notes/a.txt", 1, "is not a CNER project"),
        ("tag notes --out notes --force", 1, "is an input"),
        ("tag notes/a.txt --out notes --force", 1, "is an input"),
        ("convert notes --out . --format brat", 1, "not empty"),
        ("convert notes --out o --format word", 2, "not a format"),
        ("convert notes --out o", 2, "--format"),
        ("tag notes --out o --scheme nobodys", 2, "neither a file"),
        ("tag notes --out o --scheme notes/a.txt", 2, "not TOML"),
        ("tag notes --out o --device tpu", 2, "not a device"),
        ("tag notes --out o --model notes", 1, "not a model folder"),
        ("train notes --out m", 1, "no finished notes"),
        ("train notes --out m --preset nobody", 2, "no preset"),
        ("reproduce notes --out r", 1, "The release lacks"),
        ("nonsense", 2, "No such command"),
    ],
)
def test_a_failure_has_a_message_and_a_status(cner, folder, arguments, status, message):
    done = cner(*arguments.split())
    assert (done.returncode, message in done.stderr, done.stdout) == (status, True, ""), done.stderr
    assert (folder / "notes/a.txt").read_text() == TEXT


def test_a_command_that_writes_refuses_while_a_window_has_the_project(cner, folder):
    with Project.create(folder / "study.cner", "ben"):
        assert "in use by ben" in cner("import", "study", "notes").stderr
        assert cner("export", "study", "out").returncode == 0


def test_with_no_display_the_commands_are_pointed_to(cner, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "cner --help" in cner("demo").stderr


def test_doctor_tries_the_model(cner):
    assert "chest pain (problem)" in cner("doctor").stdout


def test_one_note_is_counted_in_the_singular(cner, folder, sample_notes, tiny_model):
    write_documents(sample_notes[:1], folder / "corpus", WRITABLE["brat"], Report())
    trained = cner("train", "corpus", "--from", tiny_model, "--out", "m", "--epochs", 1)
    assert "Learning from 1 note, with 0 held out." in trained.stderr
    cner("import", "study", "notes")
    with Project.open(folder / "study.cner", "ana", read_only=True) as project:
        assert "Import 1 note" in [entry.action for entry in audit_trail(project)]


def test_training_by_flag_and_file_with_several_seeds(cner, folder, sample_notes):
    write_documents(sample_notes[:3], folder / "corpus", WRITABLE["brat"], Report())
    (folder / "small.toml").write_text("[network]\nlstm_width = 8\n[training]\nbatch_size = 32")
    call = [
        "train",
        "corpus",
        "--out",
        "m",
        "--preset",
        "chalapathy2016",
        "--config",
        "small.toml",
        "--epochs",
        "1",
    ]
    assert cner(*call, "--set", "lstm_widht=4").returncode == 2
    done = cner(*call, "--set", "scheme=bieos", "--seeds", 2, "--test", "corpus")
    assert ("mean of 2 seeds" in done.stdout, "±" in done.stdout) == (True, True)
    network = json.loads((folder / "m/member-2/model.json").read_text())["network"]
    assert (network["lstm_width"], network["scheme"]) == (8, "bieos")
    assert cner("ensemble", "m/member-2", "m/member-1", "--out", "e").returncode == 0
    assert cner("tag", "notes", "--model", "e", "--out", "o").returncode == 0


def test_reproduce_on_a_miniature_of_the_release(cner, folder, sample_notes, toy_elmo):
    write_documents(sample_notes[:3], folder / "all", WRITABLE["i2b2"], Report())
    beth, partners, test = sorted(path.stem for path in (folder / "all").glob("*.txt"))
    training = "concept_assertion_relation_training_data"
    layout = {
        f"{training}/beth/txt": f"{beth}.txt",
        f"{training}/beth/concept": f"{beth}.con",
        f"{training}/beth/ast": f"{beth}.ast",
        f"{training}/partners/txt": f"{partners}.txt",
        f"{training}/partners/concept": f"{partners}.con",
        f"{training}/partners/unannotated": f"{test}.txt",
        "reference_standard_for_test_data/concepts": f"{test}.con",
        "test_data": f"{test}.txt",
    }
    for place, name in layout.items():
        (folder / "tree" / place).mkdir(parents=True)
        shutil.copy(folder / "all" / name, folder / "tree" / place)
    for part in (folder / "tree").iterdir():
        shutil.make_archive(folder / "release" / part.name, "gztar", folder / "tree", part.name)
    small = "--set", "epochs=1", "--set", "lstm_width=4", "--set", "batch_size=32", "--seeds", 2
    call = "--out", "r", "--clinical-elmo", toy_elmo, *small
    done = cner("reproduce", "release", *call)
    assert done.returncode == 0, done.stderr
    rows = {
        cells[1].strip(): [cell.strip() for cell in cells[2:-1]]
        for cells in (line.split("|") for line in done.stdout.splitlines() if "|" in line)
    }
    tokens = len(next(read_documents([folder / "all" / f"{test}.txt"], Report())).text.split())
    assert (rows["Training set, ours"][0], rows["Testing set, ours"][2]) == ("2", f"{tokens:,}")
    ours, theirs = rows["Clinical ELMo + multitask"][:2]
    assert ("±" in ours, theirs) == (True, "87.53 ± 0.11")
    assert rows["Clinical ELMo + multitask, ensemble"][-1] == ""
    assert rows["problem"][0] != "–"
    assert (rows["GloVe"][-1], rows["CliNER"][-1]) == ("needs --glove", "another group's system")
    again = cner("reproduce", "tree", *call)
    assert (again.stdout, "Epoch" in again.stderr) == (done.stdout, False)


def test_a_shell_gets_completions_and_no_window(cner, monkeypatch):
    asked = {"_CNER_COMPLETE": "complete_bash", "COMP_WORDS": "cner ev", "COMP_CWORD": "1"}
    for name, value in asked.items():
        monkeypatch.setenv(name, value)
    assert cner(timeout=60).stdout.split() == ["evaluate"]
