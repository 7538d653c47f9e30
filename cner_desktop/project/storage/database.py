"""The SQLite file: connections, transactions, and its failures in the user's words."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from threading import Event, RLock
from urllib.parse import quote
from uuid import uuid4

from sqlalchemy import Connection, QueuePool, StaticPool, create_engine
from sqlalchemy.exc import DBAPIError

from cner_desktop.formats.io.staging import written_whole
from cner_desktop.project.errors import DamagedProjectError, ProjectError
from cner_desktop.project.storage.search_words import keep_words_in_step

APPLICATION_ID = int.from_bytes(b"CNER")
_BUSY_SECONDS = 15
_PAGES_A_STEP = 500
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only, or has been moved",
    sqlite3.SQLITE_CANTOPEN: "the file or its folder is missing, or closed to you",
    sqlite3.SQLITE_BUSY: "another program is holding the file",
    sqlite3.SQLITE_IOERR: "the disk or network share failed, or is full",
}


class Database:
    """It keeps SQLite's rollback journal, as projects live on shares, where WAL is unsafe."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path
        self.read_only = read_only
        # Parameters hold note text, which must stay out of error messages.
        engine = partial(create_engine, "sqlite://", creator=self._connect, hide_parameters=True)
        self._readers = engine(poolclass=QueuePool)
        # One connection, which backups share: SQLite carries its writes into a copy under way,
        # where another's would wait for the copy or make it start again.
        self._writer = engine(poolclass=StaticPool)
        self._writing, self._copying = RLock(), RLock()
        self._stop_copying = Event()

    def _address(self) -> str:
        # "rw" never makes a missing file, and lets a reader roll back a crashed writer's journal.
        # The host stays empty, which is how SQLite takes the path of a Windows share.
        location = self.path.absolute().as_posix()
        quoted = quote(os.fsencode(location if location[0] == "/" else f"/{location}"))
        return f"file://{quoted}?mode=rw"

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._address(),
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY"):
            connection.execute(f"PRAGMA {pragma}")
        connection.execute(f"PRAGMA query_only = {int(self.read_only)}")
        return connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Keep it short: while it lasts, nobody can commit."""
        with self._explained("could not be read"), self._readers.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        if self.read_only:
            raise ProjectError(f"{self.path.name} is open read-only, so nothing was changed.")
        with (
            self._writing,
            self._explained("could not take the last change"),
            self._writer.begin() as connection,
        ):
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            keep_words_in_step(connection)

    def copy_to(self, target: Path) -> None:
        """A consistent copy through SQLite's backup interface, whole or absent."""
        with written_whole(target) as staged:
            staged.touch(mode=0o600)
            with (
                self._explained("could not be copied"),
                closing(sqlite3.connect(staged)) as copy,
            ):
                # SQLite would sync the copy while it held the connection.
                copy.execute("PRAGMA synchronous = OFF")
                with ExitStack() as until_copied:
                    with self._writing, self._writer.connect() as connection:
                        until_copied.enter_context(self._copying)
                        source = connection.connection.driver_connection
                    assert source is not None
                    source.backup(copy, pages=_PAGES_A_STEP, progress=self._pause, sleep=0.005)

    def close(self) -> None:
        self.disconnect()

    def disconnect(self) -> None:
        """Stops a copy that is under way. The next use connects again."""
        self._stop_copying.set()
        with self._writing, self._copying:
            self._readers.dispose()
            self._writer.dispose()
            self._stop_copying.clear()

    def _pause(self, _status: int, _left: int, _pages: int) -> None:
        """Between the steps of a copy, edits have their turn."""
        if self._stop_copying.is_set():
            raise ProjectError(f"The copy of {self.path} was stopped.")
        time.sleep(0.002)

    @contextmanager
    def _explained(self, outcome: str) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0) & 0xFF
            # Start afresh next time: the file may have been put back.
            self.disconnect()
            if code == sqlite3.SQLITE_NOTADB:
                raise DamagedProjectError(not_a_project(self.path)) from error
            if code == sqlite3.SQLITE_CORRUPT:
                raise DamagedProjectError(damaged(self.path)) from error
            if code in _CAUSES:
                raise ProjectError(f"{self.path} {outcome}: {_CAUSES[code]}.") from error
            raise


class DatabaseInMemory(Database):
    """A copy that may be changed while the file stays as it is. No other disk sees it."""

    def __init__(self, original: Database) -> None:
        super().__init__(original.path)
        self._name = uuid4().hex
        # The copy lasts for as long as any connection to it is open.
        self._holder = self._connect()
        with original.read() as connection:
            source = connection.connection.driver_connection
            assert source is not None
            source.backup(self._holder)
        # A journal would hold a second copy of all that is changed. On a failure, drop the copy.
        self._holder.execute("PRAGMA journal_mode = OFF")

    def _address(self) -> str:
        return f"file:{self._name}?mode=memory&cache=shared"

    def close(self) -> None:
        super().close()
        self._holder.close()


def revision_of(connection: Connection) -> str:
    return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())


def last_entry(connection: Connection) -> str | None:
    """The id of the newest line of history, which stands for all the work that the file holds."""
    return connection.exec_driver_sql("SELECT id FROM history ORDER BY rowid DESC LIMIT 1").scalar()


def has_entry(connection: Connection, entry: str | None) -> bool:
    found = connection.exec_driver_sql("SELECT 1 FROM history WHERE id = ?", (entry,)).first()
    return entry is None or found is not None


def damage_in(connection: Connection) -> list[str]:
    verdicts = connection.exec_driver_sql("PRAGMA integrity_check(10)").scalars()
    found = [f"The file is damaged: {verdict}." for verdict in verdicts if verdict != "ok"]
    orphans = {row[0] for row in connection.exec_driver_sql("PRAGMA foreign_key_check")}
    return found + [f"Some {name} refer to what is not in the file." for name in sorted(orphans)]


def damaged(path: Path) -> str:
    return f"{path} is damaged or cut short. It has been left untouched."


def not_a_project(path: Path) -> str:
    return f"{path} is not a CNER project, or its first page is damaged."


def purge_search_index(connection: Connection) -> None:
    """Until its segments are merged, the index keeps the words of a deleted row."""
    connection.exec_driver_sql("INSERT INTO note_search (note_search) VALUES ('optimize')")
