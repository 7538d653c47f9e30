"""Trains a model on the finished notes while review goes on, and says when that is worth doing."""

from functools import partial
from pathlib import Path

import msgspec
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from cner_desktop.jobs.child import Failed
from cner_desktop.jobs.training import plans
from cner_desktop.jobs.training.comparison import NOTHING_HELD_OUT
from cner_desktop.jobs.training.in_project import is_due, note_attempt, plan_for_project
from cner_desktop.jobs.training.plans import Plan, TrainingResult
from cner_desktop.project.corpus.models import ProjectModel, adopt_model, use_model
from cner_desktop.project.records.edits import Change
from cner_desktop.project.storage import tables
from cner_desktop.ui.background import JobWatcher, in_background
from cner_desktop.ui.failures import explained, show_report
from cner_desktop.ui.learning.training_dialog import TrainingDialog
from cner_desktop.ui.notices import Answers, Notices
from cner_desktop.ui.session import Session
from cner_desktop.ui.status import Activity
from cner_model import CnerError
from cner_model.settings import Recipe
from cner_model.training.events import StepEnd, TrainingEvent

_TOPIC = "training"
# Saving and comparing report nothing, and take long for a large project on a slow computer.
_PATIENCE_SECONDS = 3600


class Teacher(QObject):
    def __init__(self, owner: QWidget, session: Session, notices: Notices) -> None:
        super().__init__(owner)
        self._owner, self._session, self._notices = owner, session, notices
        self._project = session.project
        self._device = "auto"
        # Stands for the run that is being planned, so that a cancelled plan is never started.
        self._planning: object | None = None
        self._dialog: TrainingDialog | None = None
        self._newest: ProjectModel | None = None
        self.activity = Activity("Training", ("Show", self.show_dialog))
        self.watcher = JobWatcher(self, patience_seconds=_PATIENCE_SECONDS)
        self.watcher.message.connect(self._show_event)
        self.watcher.done.connect(self._take)
        self.watcher.failed.connect(self._fail)
        session.changed.connect(self._follow)

    @property
    def is_running(self) -> bool:
        return self._planning is not None or self.watcher.job is not None

    @property
    def dialog(self) -> TrainingDialog:
        if self._dialog is None:
            self._dialog = TrainingDialog(self._owner, self._session)
            self._dialog.start_wanted.connect(self.start)
            self._dialog.stop_wanted.connect(self._cancel)
            self._dialog.use_wanted.connect(self._use_newest)
        return self._dialog

    def set_up(self) -> None:
        if not self.is_running:
            self.dialog.show_choices()
        self.show_dialog()

    def show_dialog(self) -> None:
        self._notices.withdraw(_TOPIC)
        self.dialog.show()
        self.dialog.activateWindow()

    def start(self, origin: Path | Recipe | None = None) -> None:
        if self.is_running:
            return
        self._notices.withdraw(_TOPIC)
        self._planning = token = object()
        self.dialog.show_running()
        self.activity.report("Training", None)
        note_attempt(self._project)
        work = partial(self._planned, origin)
        in_background(self._owner, work, partial(self._launch, token))

    def stop(self) -> None:
        self._planning = None
        self.watcher.stop()
        self.activity.hide()

    def _planned(self, origin: Path | Recipe | None) -> Plan | Failed:
        try:
            return plan_for_project(self._project, origin, device=self._device)
        except CnerError as error:
            return Failed(str(error))

    def _launch(self, token: object, plan: Plan | Failed) -> None:
        if token is not self._planning:
            return
        self._planning = None
        if isinstance(plan, Failed):
            self._fail(plan)
        else:
            self.dialog.show_plan(plan)
            self.watcher.start(plans.WORK, plan)

    def _cancel(self) -> None:
        self.stop()
        self.dialog.show_choices("Training was cancelled. The model in use is as it was.")

    def _show_event(self, event: TrainingEvent) -> None:
        self.dialog.show_event(event)
        if isinstance(event, StepEnd):
            self.activity.report("Training", event.done)

    def _take(self, result: TrainingResult) -> None:
        self.stop()
        comparison = result.comparison
        in_use = comparison is not None and comparison.is_better
        try:
            self._newest = adopt_model(
                self._project, result.folder, msgspec.to_builtins(comparison)
            )
            if in_use:
                use_model(self._project, self._newest)
        except (CnerError, OSError) as error:
            self._fail(Failed(str(error)))
            return
        self.dialog.show_result(self._newest.name, comparison, in_use=in_use)
        verdict = comparison.verdict() if comparison else NOTHING_HELD_OUT
        self._announce(f"{self._newest.name} is {'now in use' if in_use else 'ready'}. {verdict}")

    def _use_newest(self) -> None:
        with explained(self.dialog):
            if self._newest is not None:
                use_model(self._project, self._newest)
                self._session.said.emit(f"{self._newest.name} is now in use.")
                self.dialog.hide()

    def _fail(self, failure: Failed) -> None:
        self.stop()
        message = failure.message
        if failure.may_retry:
            self._device = "cpu"
            message = f"Training has stopped. {message} You can try again, on the processor alone."
        self.dialog.show_choices(message)
        self._announce(message, warning=True)
        if failure.report:
            show_report(self._owner, failure.report)

    def _announce(self, message: str, *, warning: bool = False) -> None:
        if not self.dialog.isVisible():
            answers = {"Show": self.show_dialog, "Dismiss": lambda: None}
            self._notices.post(_TOPIC, message, answers, warning=warning)

    def _follow(self, change: Change) -> None:
        has_finished = any(
            row.table is tables.reviews and row.after and row.after["status"] == "finished"
            for row in change.rows
        )
        if not has_finished or self.is_running or not is_due(self._project):
            return
        if self._project.recall("train_unasked"):
            self.start()
        elif _TOPIC not in self._notices.shown:
            answers: Answers = {
                "Fine-tune…": self.set_up,
                "Later": partial(note_attempt, self._project),
            }
            message = "You have finished enough new notes for the model to learn from them."
            self._notices.post(_TOPIC, message, answers)
