"""Dated copies of a project, thinned by age."""

import re
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from cner_desktop.project.database import Database
from cner_desktop.project.errors import ProjectError
from cner_desktop.project.folders import SUFFIX, backups_folder, make_private, models_folder

INTERVAL = timedelta(minutes=30)
_STAMP = "%Y%m%dT%H%M%S%f"
_NAME = re.compile(r"(\d{8}T\d{12})-([a-z-]+)")
_AUTOMATIC = "automatic"
# Up to each age, the newest automatic backup of each such period is kept.
_THINNING = (
    (timedelta(days=1), "%Y %j %H"),
    (timedelta(days=14), "%Y %j"),
    (timedelta(days=90), "%G %V"),
    (timedelta.max, "%Y-%m"),
)
_REASONED_KEPT_FOR = timedelta(days=90)


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    reason: str


def list_backups(project: Path) -> list[Backup]:
    """Newest first."""
    return [
        Backup(path, datetime.strptime(name[1], _STAMP).replace(tzinfo=UTC), name[2])
        for path in sorted(backups_folder(project).glob(f"*{SUFFIX}"), reverse=True)
        if (name := _NAME.fullmatch(path.stem))
    ]


def make_backup(database: Database, reason: str = _AUTOMATIC) -> Path:
    moment = datetime.now(UTC)
    try:
        folder = make_private(backups_folder(database.path))
        target = folder / f"{moment.strftime(_STAMP)}-{reason}{SUFFIX}"
        database.copy_to(target)
        for backup in outdated(list_backups(database.path), moment):
            backup.path.unlink()
    except OSError as error:
        raise ProjectError(f"No backup of {database.path} was made: {error.strerror}.") from error
    return target


def back_up_if_due(database: Database) -> None:
    """If the project has changed since the last backup, and that was a while ago."""
    latest = max((backup.made for backup in list_backups(database.path)), default=None)
    if latest is None or (
        datetime.now(UTC) - latest >= INTERVAL
        and database.path.exists()
        and database.path.stat().st_mtime > latest.timestamp()
    ):
        make_backup(database)


def outdated(newest_first: list[Backup], moment: datetime) -> list[Backup]:
    """One made before a merge or an upgrade is spared for three months."""
    periods, surplus = set(), []
    for backup in newest_first:
        age = moment - backup.made
        if backup.reason == _AUTOMATIC or age > _REASONED_KEPT_FOR:
            period = next(backup.made.strftime(form) for limit, form in _THINNING if age < limit)
            if period in periods:
                surplus.append(backup)
            periods.add(period)
    return surplus


def restore(project: Path, backup: Path) -> Path:
    """Makes a new project beside `project`, which is never overwritten, and returns its path."""
    names = (f"{project.stem} restored{f' {n}' if n > 1 else ''}{SUFFIX}" for n in count(1))
    target = next(path for name in names if not (path := project.with_name(name)).exists())
    try:
        if models_folder(project).is_dir():
            models = make_private(models_folder(target))
            shutil.copytree(models_folder(project), models, dirs_exist_ok=True)
        Database(backup, read_only=True).copy_to(target)
    except OSError as error:
        raise ProjectError(f"{target} cannot be written: {error.strerror or error}.") from error
    return target
