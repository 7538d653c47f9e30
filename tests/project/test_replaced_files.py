"""A sync client puts another copy in a project's place."""

import shutil
import sys
from pathlib import Path

import pytest

from cner_desktop.project.errors import ProjectError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review.comments import add_comment, comments_on
from cner_desktop.project.review.notes import note_ids
from cner_desktop.project.scheme import labels
from cner_model import Document, Entity
from tests.project.helpers import add, finish_with, label_id, marked, review

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows holds an open file")
TEXT = "rash scan pill"


def advised_merge(cner, path):
    (line,) = cner("check", path).stderr.splitlines()
    return cner(*line.partition("together: cner ")[2].split())


@pytest.mark.parametrize("put_back", [shutil.copyfile, Path.replace])
@pytest.mark.parametrize("writes_again", [True, False])
def test_the_work_of_both_copies_can_be_brought_together(cner, tmp_path, put_back, writes_again):
    path, copy = tmp_path / "study.cner", tmp_path / "copy.cner"
    with Project.create(path, "ana") as project:
        add(project, Document("a", TEXT), Document("b", TEXT))
        shutil.copy(path, copy)
        with Project.open(copy, "ana") as elsewhere:
            add(elsewhere, Document("theirs", "Gout", ()))
            finish_with(elsewhere, "b", pill="treatment")
        labels.add_label(project, "site")
        add(project, Document("ours", "Mole", (Entity(0, 4, "site"),)))
        finish_with(project, "a", rash="problem", scan="site")
        add_comment(project, 1, "Unsure")
        note, test = review(project, "a"), label_id(project, "test")
        put_back(copy, path)
        replacement = path.read_bytes()
        if writes_again:
            with pytest.raises(ProjectError, match="Another file has taken the place"):
                corrections.mark(note, 10, 14, test)
    assert path.read_bytes() == replacement
    assert advised_merge(cner, path).returncode == 0
    with Project.open(path, "ana") as project:
        assert marked(project) == {
            "a": {"rash": "problem", "scan": "site"},
            "b": {"pill": "treatment"},
            "theirs": {},
            "ours": {"Mole": "site"},
        }
        assert [each.text for each in comments_on(project, 1)] == ["Unsure"]
    assert cner("check", path).returncode == 0


def test_a_file_that_is_only_touched_or_copied_back_unchanged_is_still_ours(project, tmp_path):
    add(project, Document("a", TEXT))
    Path(shutil.copy(project.path, tmp_path / "copy")).replace(project.path)
    project.path.touch()
    finish_with(project, "a", rash="problem")
    assert marked(project) == {"a": {"rash": "problem"}}


def test_work_in_a_file_that_is_deleted_while_open_is_left_as_a_backup(cner, tmp_path):
    with Project.create(path := tmp_path / "study.cner", "ana") as project:
        add(project, Document("a", TEXT))
        finish_with(project, "a", rash="problem")
        path.unlink()
    assert cner("restore", path, "--backup", 1).returncode == 0
    with Project.open(tmp_path / "study restored.cner", "ana") as restored:
        assert marked(restored) == {"a": {"rash": "problem"}}


def test_the_backup_of_a_file_replaced_while_closed_outlasts_later_ones(cner, tmp_path):
    path, copy = tmp_path / "study.cner", tmp_path / "copy"
    with Project.create(path, "ana") as project:
        shutil.copy(path, copy)
        add(project, Document("a", TEXT, (Entity(0, 4, "test"),), finished=False))
        project.guard.back_up()
    copy.replace(path)
    with Project.open(path, "ana") as project:
        for number in range(5):
            add(project, Document(f"n{number}", TEXT))
            project.guard.back_up()
    assert "To bring both together" in cner("export", path, tmp_path / "out").stderr
    advised_merge(cner, path)
    with Project.open(path, "ana") as project:
        assert (len(note_ids(project)), len(review(project, "a").suggestions)) == (6, 1)


def test_a_commands_work_is_missed_in_a_copy_that_lacks_it(cner, tmp_path):
    path, copy = tmp_path / "study.cner", tmp_path / "copy"
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(name)
    cner("import", path, tmp_path / "a.txt")
    shutil.copy(path, copy)
    cner("import", path, tmp_path / "b.txt")
    copy.replace(path)
    assert "Notes added: 1 (b)" in advised_merge(cner, path).stderr
