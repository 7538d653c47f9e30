"""Brings home the backups and models that release 9a320a5 put beside a link to a project."""

import shutil
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select

from cner_desktop.formats.io.staging import written_whole
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.backups import identity_of
from cner_desktop.project.storage.database import Database
from cner_desktop.project.storage.folders import (
    SUFFIX,
    backups_folder,
    files_beside,
    make_private,
    models_folder,
)


def gather_from(link: Path, database: Database) -> None:
    """Only this project's: the link may once have led to another."""
    stray, project = files_beside(link), database.path
    if not stray.is_dir() or stray.resolve() == files_beside(project).resolve():
        return
    with database.read() as connection:
        uuid = connection.scalar(select(tables.state.c.value).filter_by(id="uuid"))
        models = set(connection.scalars(select(tables.models.c.id)))
    backups = stray.glob(f"backups/*{SUFFIX}")
    moves = [
        *((path, backups_folder(project)) for path in backups if _uuid_of(path) == uuid),
        *((path, models_folder(project)) for path in stray.glob("models/*") if path.name in models),
    ]
    for path, home in moves:
        # What cannot be moved stays where it is, and is tried again at the next opening.
        with suppress(OSError):
            if not (home / path.name).exists():
                with written_whole(make_private(home) / path.name) as copy:
                    shutil.copytree(path, copy) if path.is_dir() else shutil.copy2(path, copy)
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    for folder in (stray / "backups", stray / "models", stray):
        with suppress(OSError):
            folder.rmdir()


def _uuid_of(backup: Path) -> str | None:
    identity = identity_of(backup)
    return identity.uuid if identity else None
