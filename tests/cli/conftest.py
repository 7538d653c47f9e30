import json

import pytest

from tests.cli.files import TEXT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.txt").write_text(TEXT)
    return tmp_path


@pytest.fixture
def run(cner):
    """Runs a line of words, which must end with this status. Returns what it said."""

    def line(words, status=0):
        done = cner(*words.split())
        assert done.returncode == status, done.stderr
        return done.stderr

    return line


@pytest.fixture
def exported(cner, folder):
    """A project's notes by id, as jsonl gives them."""

    def notes(project, *options):
        (out := folder / "exported.jsonl").unlink(missing_ok=True)
        assert cner("export", project, out, "--format", "jsonl", *options).returncode == 0
        lines = out.read_text("utf-8").splitlines() if out.exists() else []
        return {note["id"]: note for note in map(json.loads, lines)}

    return notes
