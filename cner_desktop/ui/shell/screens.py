"""What shows each dialog that a command can ask for. A new dialog is named here."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.exchange.export_dialog import export_notes
from cner_desktop.ui.exchange.paste_dialog import paste_note
from cner_desktop.ui.learning.dashboard import show_dashboard
from cner_desktop.ui.learning.models_dialog import manage_models
from cner_desktop.ui.review.least_score import accept_above_score
from cner_desktop.ui.scheme.guide import show_guide
from cner_desktop.ui.scheme.labels_dialog import edit_labels
from cner_desktop.ui.team import conflicts, dealing, reports

DIALOGS: dict[Screen, Callable[[QWidget, Workspace], object]] = {
    Screen.PASTE: paste_note,
    Screen.EXPORT: export_notes,
    Screen.LABELS: edit_labels,
    Screen.LEAST_SCORE: accept_above_score,
    Screen.GUIDE: show_guide,
    Screen.MODELS: manage_models,
    Screen.DASHBOARD: show_dashboard,
    Screen.DEAL: dealing.deal_notes,
    Screen.CONFLICTS: conflicts.settle_conflicts,
    Screen.EXCUSE: dealing.excuse_someone,
    Screen.AGREEMENT: reports.show_agreement,
    Screen.CORPUS_REPORT: reports.show_corpus_report,
    Screen.HISTORY: reports.show_audit,
    Screen.NOTE_HISTORY: partial(reports.show_audit, of_note=True),
}
