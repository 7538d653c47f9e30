import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from cner_desktop.formats import WRITABLE, Report, write_documents

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(
        r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, cner, sample_notes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    short = sorted(sample_notes, key=lambda note: len(note.text))[:2]
    write_documents(short, tmp_path / "labelled.jsonl", WRITABLE["jsonl"], Report())
    (tmp_path / "notes").mkdir()
    for note in short:
        (tmp_path / "notes" / f"{note.id}.txt").write_bytes(note.text.encode())
    for language, example in examples(page):
        if language == "python":
            subprocess.run([sys.executable, "-c", example], check=True)
        for line in example.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            done = cner(*arguments)
            assert (program, done.returncode) == ("cner", 0), f"{line}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [each.lower().replace(" ", "-") for each in headings]


def test_the_docs_name_every_command_and_format():
    from cner_desktop.cli.app import COMMANDS

    commands, formats = (
        (ROOT / "docs" / name).read_text("utf-8") for name in ("commands.md", "formats.md")
    )
    assert [name for name in COMMANDS if f"{name}`" not in commands] == ["open"]
    assert [name for name in WRITABLE if f"`{name}`" not in formats] == []
