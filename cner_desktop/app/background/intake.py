"""Imports files while the user works: a child process reads, and the window stores."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cner_desktop.app.background.activity import Activity
from cner_desktop.app.background.watcher import JobWatcher
from cner_desktop.app.events import Event
from cner_desktop.app.session import Session
from cner_desktop.formats import Columns, ReadOptions, Report
from cner_desktop.formats.notes.tables import TablePreview, preview
from cner_desktop.formats.notes.text import pasted
from cner_desktop.jobs import reading
from cner_desktop.jobs.child import Failed
from cner_desktop.project.corpus.importing import Importer, ImportOptions, refuse_own_copies
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.names import checked_name
from cner_desktop.project.review.notes import note_ids, status_counts
from cner_desktop.project.storage.backups import BEFORE_IMPORT
from cner_model import CnerError, Document
from cner_model.annotations.built_in import CONCEPTS

KEEP_BOTH = "Import again, and keep both"
REPLACE = "Import again, and replace what is there"
RENAME = "Import under another name…"
_PATIENCE_SECONDS = 900


class _Batch(NamedTuple):
    paths: Sequence[Path]
    columns: Columns
    options: ImportOptions = ImportOptions()


class Intake:
    def __init__(self, session: Session) -> None:
        self._session, self._host = session, session.host
        self.ended = Event[()]()
        self._waiting: deque[_Batch] = deque()
        self._running: tuple[_Batch, Importer] | None = None
        self.activity = Activity("Importing", ("Stop", self._cancel))
        self.watcher = JobWatcher(session.scheduler, patience_seconds=_PATIENCE_SECONDS)
        self.watcher.message.connect(self._store)
        self.watcher.done.connect(self._conclude)
        self.watcher.failed.connect(self._fail)

    @property
    def is_running(self) -> bool:
        return self._running is not None

    def add(self, paths: Sequence[Path]) -> None:
        if self._session.project.read_only:
            raise EditRefusedError("This project is open read-only.")
        refuse_own_copies(self._session.project, paths)
        work = partial(_previews, paths)
        self._session.scheduler.behind_dialog("Looking at the files…", work, self._queue)

    def add_pasted(self, text: str, name: str) -> bool:
        """Says whether the project now holds that text."""
        session, report = self._session, Report()
        if (document := pasted(text, name, report)) is None:
            self._host.show_outcome("The note was not added.", report)
            return False
        importer = Importer(session.project, report, ImportOptions(keep_both=True))
        importer.run([document])
        if importer.has_stored:
            session.open_note(note_ids(session.project)[-1])
        session.said.emit(
            "The note is added." if importer.has_stored else "That note is here already."
        )
        return True

    def stop(self) -> None:
        self._waiting.clear()
        self._end()

    def _queue(self, previews: dict[Path, TablePreview | None]) -> None:
        """Tables with the same header are asked about once."""
        groups: dict[tuple[str, ...], list[Path]] = {}
        for path, table in previews.items():
            groups.setdefault(tuple(table.header if table else ()), []).append(path)
        for paths in groups.values():
            if (table := previews[paths[0]]) is None:
                self._waiting.append(_Batch(paths, Columns()))
            elif (columns := self._host.choose_columns(paths[0].name, table)) is not None:
                self._waiting.append(_Batch(paths, columns))
        self._start_next()

    def _start_next(self) -> None:
        if self._waiting and not self.is_running:
            batch = self._waiting.popleft()
            options = replace(batch.options, scheme_from_files=self._is_untouched())
            self._running = batch, Importer(self._session.project, Report(), options)
            self.watcher.start(reading.WORK, batch.paths, ReadOptions(columns=batch.columns))
            self.activity.report("Importing", None)

    def _is_untouched(self) -> bool:
        """Whether the project has no notes, and still the scheme that it was made with."""
        scheme = self._session.scheme
        held = scheme.label_names, scheme.attributes, scheme.relations
        is_default = held == (CONCEPTS.label_names, CONCEPTS.attributes, CONCEPTS.relations)
        return is_default and not any(status_counts(self._session.project).values())

    def _store(self, message: tuple[list[Document], float | None]) -> None:
        if self._running is not None:
            (documents, done), importer = message, self._running[1]
            try:
                importer.add(documents)
            except CnerError as error:
                self._fail(Failed(str(error)))
            else:
                self.activity.report(f"Importing: {importer.tally.added:,}", done)

    def _end(self) -> tuple[_Batch, Importer] | None:
        ended, self._running = self._running, None
        self.watcher.stop()
        self.activity.end()
        return ended

    def _cancel(self) -> None:
        self._waiting.clear()
        if ended := self._end():
            self._session.said.emit(f"The import was stopped. {ended[1].summary()}")

    def _conclude(self, read: Report) -> None:
        if (ended := self._end()) is None:
            return
        batch, importer = ended
        try:
            importer.close()
        except CnerError as error:
            read.faults.append(f"{error} Import the same files again to complete the job.")
        read.absorb(importer.report)
        self._session.said.emit(importer.summary())
        self.ended.emit()
        if read.faults or read.notices:
            answers = [KEEP_BOTH] * importer.could_keep_both + [REPLACE] * importer.could_replace
            answers += [RENAME] * importer.could_rename
            wary = importer.could_replace or importer.could_rename
            answer = self._host.show_outcome(importer.summary(), read, *answers, wary=wary)
            self._go_again(batch, answer)
        self._start_next()

    def _go_again(self, batch: _Batch, answer: str | None) -> None:
        if answer == KEEP_BOTH:
            self._waiting.appendleft(batch._replace(options=replace(batch.options, keep_both=True)))
        elif answer == REPLACE:
            with self._host.explained():
                self._session.project.guard.back_up(BEFORE_IMPORT)
                self._waiting.appendleft(
                    batch._replace(options=replace(batch.options, replace=True))
                )
        elif answer == RENAME:
            prompt = "All the labels in these files will count as the work of:"
            if (typed := self._host.ask_text("Import under another name", prompt)) is not None:
                with self._host.explained():
                    options = replace(batch.options, annotator=checked_name(typed))
                    self._waiting.appendleft(batch._replace(options=options))

    def _fail(self, failure: Failed) -> None:
        self._waiting.clear()
        if failure.report:
            self._end()
            self._host.show_report(failure.report)
        elif ended := self._end():
            advice = "Importing the same files again adds only what is missing."
            explanation = f"{failure.message}\n\n{ended[1].summary()} {advice}"
            self._host.tell("The import has stopped.", explanation)


def _previews(paths: Sequence[Path]) -> dict[Path, TablePreview | None]:
    found: dict[Path, TablePreview | None] = dict.fromkeys(paths)
    for path in paths:
        # The import itself reports a table that cannot be read.
        with suppress(CnerError):
            found[path] = preview(path)
    return found
