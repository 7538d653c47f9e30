"""Views of a team's work: agreement, the audit trail and the corpus report."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget, QWidget

from cner_desktop.formats.io.outputs import whole_file
from cner_desktop.formats.reports.csv_files import write_csv
from cner_desktop.project.team.agreement import COLUMNS, Agreement, measure_agreement
from cner_desktop.project.team.audit import HEADER, audit_trail
from cner_desktop.project.team.corpus_report import corpus_report
from cner_desktop.ui import dialogs
from cner_desktop.ui.background import behind_dialog
from cner_desktop.ui.exchange.exporting import choose_output
from cner_desktop.ui.widgets import Dialog, button, column, label, local_time, named, row, table

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

_MOST_ROWS = 2000
_NOTHING_SHARED = "No note has been finished by two people, so there is nothing to compare."
_AGREEMENT = "1 is full agreement. Only notes that both of a pair finished are compared."


def show_agreement(window: "MainWindow") -> None:
    def show(agreement: Agreement) -> None:
        if not agreement.pairs:
            dialogs.tell(window, _NOTHING_SHARED)
            return
        tabs = named(QTabWidget(), "Agreement")
        for by in ("pair", "label", "note"):
            rows = agreement.rows(by)[:_MOST_ROWS]
            tabs.addTab(table(f"By {by}", [by.title(), "Notes", *COLUMNS], rows), f"By {by}")
        _show(window, "Agreement", tabs, _AGREEMENT)

    work = partial(measure_agreement, window.session.project)
    behind_dialog(window, "Measuring agreement…", work, show)


def show_audit(window: "MainWindow", *, of_note: bool = False) -> None:
    session = window.session
    trail = partial(audit_trail, session.project, session.note.note_id if of_note else None)
    rows = [[local_time(at), *rest] for at, *rest in islice(trail(), _MOST_ROWS)]
    remark = (
        f"The latest {_MOST_ROWS:,}. Saving writes them all." if len(rows) == _MOST_ROWS else ""
    )
    listed = table("History", HEADER, rows)
    _show(
        window, "History", listed, remark, "history.csv", lambda to: write_csv(HEADER, trail(), to)
    )


def show_corpus_report(window: "MainWindow") -> None:
    def show(text: str) -> None:
        page = named(QPlainTextEdit(text, readOnly=True), "Corpus report")
        page.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        _show(
            window, "Corpus report", page, "", "report.md", lambda to: to.write_text(text, "utf-8")
        )

    behind_dialog(window, "Counting…", partial(corpus_report, window.session.project), show)


def _show(
    window: "MainWindow",
    title: str,
    content: QWidget,
    remark: str,
    file_name: str = "",
    write: Callable[[Path], object] | None = None,
) -> None:
    dialog, project = Dialog(window.workspace, title), window.session.project.path

    def save(write: Callable[[Path], object]) -> None:
        suggested = project.with_name(f"{project.stem}-{file_name}")
        if out := choose_output(dialog, suggested, suggested.suffix):
            with whole_file(out, force=True, inputs=[project]) as staged:
                write(staged)
            window.session.said.emit(f"Saved {out}.")

    saving = [button("Save…", partial(save, write))] if write else []
    answers = row(
        label(remark, "muted"), None, *saving, button("Close", dialog.accept, primary=True)
    )
    column(content, answers, on=dialog, margin=16)
    dialog.resize(900, 520)
    dialogs.show_beside(dialog)
