import json
import sys

import pytest
from hypothesis import given, settings
from PySide6.QtWidgets import QApplication

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.project import Project
from cner_desktop.project.review.memory import set_remembering
from cner_desktop.project.storage.backups import list_backups
from cner_desktop.ui.shell.launch import _Hook
from cner_model import Document
from cner_model.text.alignment import aligned
from tests.notes import note
from tests.project.helpers import add
from tests.strategies import documents

NOTE = note("n", "Has a [rash|problem].")


def test_any_text_and_spans_pass_through_project_widget_and_export(user, tmp_path_factory):
    @settings(max_examples=25)
    @given(documents())
    def check(original):
        folder = tmp_path_factory.mktemp("trip")
        project = Project.create(folder / "p.cner", "ana")
        add(project, Document("n", original.text, ()))
        set_remembering(project, False)
        user.work_on(project)
        for span in original.entities:
            user.select_words(span.start, span.end)
            if all(mark[:2] != (span.start, span.end) for mark in user.marks):
                user.press("2")
            user.press("Ctrl+C")
            assert QApplication.clipboard().text() == original.text[span.start : span.end]
            shown = user.drawn_text(span.start, span.end)
            letters = (filter(str.isalnum, each) for each in (shown, user.selected))
            assert list(next(letters)) == list(next(letters))
        user.press("Ctrl+Return")
        wanted = sorted({(span.start, span.end) for span in original.entities})
        for name, out in (("jsonl", folder / "out.jsonl"), ("i2b2", folder / "out")):
            write_documents(export_documents(project, Report()), out, WRITABLE[name], Report())
            (back,) = read_documents([out], Report())
            assert [span.key[:2] for span in aligned(back, original.text).entities] == wanted
            assert name == "i2b2" or back.text == original.text

    check()


def test_a_full_disk_is_said_and_never_shown_as_saved(reviewing):
    resource = pytest.importorskip("resource")
    user = reviewing(NOTE)
    user.wait_for(lambda: list_backups(user.project.path))
    user.will_answer("OK")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        user.press("Tab", "Space")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert ("full" in user.heard[0], user.spans(confirmed=True)) == (True, [])
    user.press("Space")
    assert user.spans(confirmed=True) == [("rash", "problem")]


def test_a_second_window_may_only_read(user, project):
    add(project, NOTE)
    user.will_answer("Open read-only")
    user.open(project.path)
    assert "in use by ana" in user.heard[0]
    user.focus_text()
    user.press("Tab", "Space")
    assert (user.selected, user.spans(confirmed=True)) == ("rash", [])
    assert "read-only" in user.window.windowTitle()


def test_a_lock_left_on_another_computer_is_taken_over(user, tmp_path):
    Project.create(path := tmp_path / "p.cner", "ana").close()
    holder = {"user": "ben", "host": "ward-pc", "pid": 1, "started": 0, "since": "2030-01-01T09:00"}
    (tmp_path / "p.cner.lock").write_text(json.dumps(holder))
    user.will_answer("Take it over")
    user.open(path)
    assert ("ben on ward-pc" in user.heard[0], user.project.read_only) == (True, False)


def test_a_damaged_project_is_left_alone_and_a_backup_is_offered(reviewing):
    user = reviewing(NOTE)
    path = user.project.path
    user.wait_for(lambda: list_backups(path))
    user.choose("close")
    path.write_bytes(damaged := path.read_bytes()[:9000])
    user.will_answer("Choose a backup", "Restore")
    user.open(path)
    assert (user.project.path.name, user.text) == ("study restored.cner", NOTE.text)
    assert path.read_bytes() == damaged


def test_an_unexpected_error_shows_a_report_with_no_note_text(user):
    user.will_answer("Copy the report")
    try:
        int("Quillfeather")
    except ValueError:
        _Hook(user.window)(*sys.exc_info())
    assert "ValueError" in QApplication.clipboard().text()
    assert "Quillfeather" not in user.heard[0] + QApplication.clipboard().text()
