"""An open project: its file, its lock, who is working, and their undo stack."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, select

from cner_desktop.project import schema, tables
from cner_desktop.project.backups import make_backup
from cner_desktop.project.database import Database
from cner_desktop.project.edits import Change, Edit, Place, new_id, store
from cner_desktop.project.errors import ProjectError
from cner_desktop.project.label_set import LabelSet, add_default_labels
from cner_desktop.project.lock import Lock


class Project:
    """Other modules of this package hold what can be asked of a project and done to it."""

    def __init__(self, database: Database, user: str, lock: Lock | None) -> None:
        self.database = database
        self.path = database.path
        # Who is acting, and whose work is open. They differ in adjudication.
        self.user = user
        self.annotator = user
        # Each is called with every committed change.
        self.listeners: list[Callable[[Change], None]] = []
        self.undoable: list[Change] = []
        self.redoable: list[Change] = []
        self._lock = lock

    @classmethod
    def open(
        cls, path: Path, user: str, *, read_only: bool = False, take_over: bool = False
    ) -> Self:
        if not path.is_file():
            raise ProjectError(f"There is no project {path}.")
        with ExitStack() as on_failure:
            database = Database(path, read_only=read_only)
            on_failure.callback(database.close)
            is_current = schema.is_current(database)
            if read_only and not is_current:
                cls.open(path, user).close()
            lock = None if read_only else Lock(path.resolve(), user, take_over=take_over)
            if lock is not None:
                on_failure.callback(lock.release)
                if not is_current:
                    make_backup(database, "before-upgrade")
                    schema.upgrade(database)
            project = cls(database, user, lock)
            # A file that was handed out is that person's, whatever their computer calls them.
            if owner := project.recall("handed_to"):
                project.user = project.annotator = owner
            on_failure.pop_all()
        return project

    @classmethod
    def create(cls, path: Path, user: str) -> Self:
        with cls.building(path, user) as project:
            project.remember("uuid", new_id())
            with project.edit("Create the project") as edit:
                add_default_labels(edit)
        return cls.open(path, user)

    @classmethod
    @contextmanager
    def building(cls, path: Path, user: str) -> Iterator[Self]:
        """An empty project, which appears at `path` only once the block has filled it."""
        if path.exists():
            raise ProjectError(f"{path} exists already. Choose another name.")
        unfinished = path.with_name(f".{path.name}.{new_id()[:8]}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished.touch(mode=0o600)
            try:
                with cls(Database(unfinished), user, None) as project:
                    schema.upgrade(project.database)
                    yield project
                unfinished.rename(path)
            finally:
                unfinished.unlink(missing_ok=True)
        except OSError as error:
            raise ProjectError(f"{path} cannot be made: {error.strerror or error}.") from error

    def close(self) -> None:
        self.database.close()
        if self._lock is not None:
            self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def read_only(self) -> bool:
        return self.database.read_only

    def read(self) -> AbstractContextManager[Connection]:
        return self.database.read()

    def write(self) -> AbstractContextManager[Connection]:
        """For what is nobody's work, such as suggestions. People's work goes through `edit`."""
        if self._lock is not None:
            self._lock.confirm()
        return self.database.write()

    def labels(self) -> LabelSet:
        with self.read() as connection:
            return LabelSet.read(connection)

    def recall(self, name: str, default: Any = None) -> Any:
        with self.read() as connection:
            value = connection.scalar(select(tables.state.c.value).filter_by(id=name))
        return default if value is None else value

    def remember(self, name: str, value: Any) -> None:
        with self.write() as connection:
            store(connection, tables.state, [{"id": name, "value": value}])

    @contextmanager
    def edit(self, action: str, place: Place | None = None) -> Iterator[Edit]:
        """One step of undo. Listeners hear of it only once it is safely in the file."""
        with self.write() as connection:
            edit = Edit(connection, self.user, action, place)
            yield edit
            change = edit.finish()
        if change.rows:
            self.undoable.append(change)
            self.redoable.clear()
            self.announce(change)

    def undo(self) -> Change | None:
        return self._reverse("Undo", self.undoable, self.redoable)

    def redo(self) -> Change | None:
        return self._reverse("Redo", self.redoable, self.undoable)

    def forget_undo(self) -> None:
        self.undoable.clear()
        self.redoable.clear()

    def announce(self, change: Change) -> None:
        for listener in self.listeners:
            listener(change)

    def _reverse(self, verb: str, source: list[Change], target: list[Change]) -> Change | None:
        if not source:
            return None
        original = source[-1]
        with self.write() as connection:
            edit = Edit(connection, self.user, f"{verb}: {original.action}", original.place)
            edit.reverse(original)
            change = edit.finish()
        source.pop()
        target.append(replace(change, action=original.action))
        self.announce(change)
        return change
