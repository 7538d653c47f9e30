"""Kills real processes as they upgrade an old project: `python -m tests.project.upgrade_kills 200`.

It prints how many kills left the file in each state, and fails if one left it less than whole.
"""

import json
import multiprocessing
import shutil
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sqlalchemy import Engine, event

from cner_desktop.project.project import Project
from cner_desktop.project.storage.backups import list_backups
from tests.project.old_studies import LAST, contents, unpack

HALF_WRITTEN = "half written"
_OF_A_NOTE = ("runs", "suggestions", "annotations", "rejections", "reviews", "history")
# Enough that SQLite's cache overflows into the file long before the commit.
_COPIES = range(1000, 1700)


def enlarge(path):
    """Copies the note n4, with its suggestions, work and history. Returns the copies' numbers."""
    with closing(sqlite3.connect(path)) as file, file:
        (original,) = file.execute("SELECT id FROM notes WHERE name = 'n4'").fetchone()
        file.execute("CREATE TEMP TABLE copies (copy)")
        file.executemany("INSERT INTO copies VALUES (?)", zip(_COPIES))
        for table in ("notes", "note_texts", *_OF_A_NOTE):
            key = "note_id" if table in _OF_A_NOTE else "id"
            fresh = {name: f"{name} || '-' || copy" for name in ("id", "uuid", "name")}
            fresh[key] = "copy"
            columns = (row[1] for row in file.execute(f"PRAGMA table_info({table})"))
            values = ", ".join(fresh.get(name, f'"{name}"') for name in columns)
            file.execute(
                f"INSERT INTO {table} SELECT {values} FROM copies, {table} WHERE {key} = {original}"
            )
    return _COPIES


def _open(path, link):
    event.listen(Engine, "before_cursor_execute", lambda *_: link.send(time.monotonic()))
    Project.open(path, "ana").close()


def _run(old, folder, kill_at=None):
    """Returns the time of each statement. `kill_at` is a count of them, and a delay after that."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    path = Path(shutil.copy(old, folder))
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_open, args=(path, theirs))
    child.start()
    theirs.close()
    times = []
    try:
        while not kill_at or len(times) < kill_at[0]:
            times.append(ours.recv())
        time.sleep(kill_at[1])
        child.kill()
    except EOFError:
        pass
    child.join()
    return path, times


def kill_at_random(scratch, kills):
    old = unpack(LAST, scratch / "study") / "lead.cner"
    enlarge(old)
    # So that no child spends its time importing the migrations.
    Project.create(scratch / "new.cner", "ana").close()
    path, times = _run(old, scratch / "work")
    before, after, old_bytes = contents(old), contents(path), old.read_bytes()
    random, outcomes = Random(0), Counter()
    for number in range(kills):
        # Counted in statements, so that a busy computer does not move it out of the upgrade.
        moment = random.uniform(times[0], times[-1])
        past = [each for each in times if each <= moment]
        _run(old, path.parent, (len(past), moment - past[-1]))
        is_changed = path.read_bytes() != old_bytes
        if path.with_name(f"{path.name}-journal").exists():
            outcomes[HALF_WRITTEN if is_changed else "begun"] += 1
        else:
            outcomes["upgraded" if is_changed else "untouched"] += 1
        backups = list_backups(path)
        assert backups or not is_changed
        assert all(contents(each.path) == before for each in backups)
        if number % 2:
            Project.open(path, "ana", read_only=True).close()
            assert contents(path) in (before, after)
        Project.open(path, "ana").close()
        assert contents(path) == after
        assert list(path.parent.rglob(".*")) == []
    return outcomes


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(json.dumps(kill_at_random(Path(scratch), int(sys.argv[1]))))
