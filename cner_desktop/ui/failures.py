"""Every failure ends as words that the user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtWidgets import QApplication, QWidget

from cner_desktop.project.diagnostics import error_report
from cner_desktop.ui import dialogs
from cner_model import CnerError


@contextmanager
def explained(parent: QWidget | None) -> Iterator[None]:
    """For the failures that we expect. Any other goes on to the application's hook."""
    try:
        yield
    except (CnerError, OSError) as error:
        show_failure(parent, error)


def show_failure(parent: QWidget | None, error: BaseException) -> None:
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
    if dialogs.ask(parent, question, explanation, "Copy the report", cancel="Close", details=report):
        QApplication.clipboard().setText(report)
