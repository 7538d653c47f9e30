"""Every failure ends as words that the user can act on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtWidgets import QApplication, QWidget

from cner_desktop.formats import Report
from cner_desktop.project.errors import EditRefusedError, ReplacedProjectError
from cner_desktop.project.upkeep.diagnostics import error_report
from cner_desktop.ui import dialogs
from cner_model import CnerError

_LINES_SHOWN = 6
_LONGEST_LINE = 400


@contextmanager
def explained(parent: QWidget | None) -> Iterator[None]:
    """For the failures that we expect. Any other goes on to the application's hook."""
    try:
        yield
    except (CnerError, OSError) as error:
        show_failure(parent, error)


@contextmanager
def remarked(parent: QWidget, say: Callable[[str], object]) -> Iterator[None]:
    """For quick keys and gestures, where a slip deserves a remark and not a dialog."""
    with explained(parent):
        try:
            yield
        except EditRefusedError as refusal:
            say(str(refusal))


def show_failure(parent: QWidget | None, error: BaseException) -> None:
    if isinstance(error, ReplacedProjectError) and QApplication.activeModalWidget() is None:
        # The window is about to say so, and to offer the way out.
        return
    if isinstance(error, CnerError):
        dialogs.tell(parent, "That could not be done.", str(error))
    elif isinstance(error, OSError):
        cause = f"{error.filename or 'A file'}: {error.strerror or error}."
        dialogs.tell(parent, "That could not be done.", cause)
    else:
        show_report(parent, error_report(error))


def show_report(parent: QWidget | None, report: str) -> None:
    explanation = (
        "Every edit that you saw take effect is saved. "
        "The report holds no note text, so you can send it to whoever supports you."
    )
    question = "CNER Desktop met an unexpected error."
    if dialogs.ask(
        parent, question, explanation, "Copy the report", cancel="Close", details=report
    ):
        QApplication.clipboard().setText(report)


def show_outcome(
    parent: QWidget, summary: str, report: Report, *answers: str, wary: bool = False
) -> str | None:
    """What an import or an export did, and all that it refused or left out."""
    lines = [*report.faults, *report.notice_lines()]
    shown = [line[:_LONGEST_LINE] for line in lines[:_LINES_SHOWN]]
    details = "\n".join(lines) if shown != lines else ""
    if len(lines) > _LINES_SHOWN:
        shown.append(f"The details list {len(lines) - _LINES_SHOWN:,} more.")
    way_out = "Close" if answers else "OK"
    return dialogs.ask(
        parent, summary, "\n\n".join(shown), *answers, cancel=way_out, details=details, wary=wary
    )
