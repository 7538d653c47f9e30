"""Training whose model joins the project: when it is due, its plan, and taking in the result."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from cner_desktop.formats import Report
from cner_desktop.jobs.training.comparison import NOTHING_HELD_OUT, Comparison
from cner_desktop.jobs.training.notes import notes_in
from cner_desktop.jobs.training.plans import Choices, Plan, TrainingResult, plan_training
from cner_desktop.project.corpus.models import (
    ProjectModel,
    adopt_model,
    current_model,
    next_model_name,
    training_folder,
    use_model,
)
from cner_desktop.project.errors import ProjectError
from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import status_counts
from cner_desktop.project.review.review import Status
from cner_model.settings import Recipe

_FEWEST_NEW_NOTES = 10
_LEAST_GROWTH = 0.25


@dataclass(frozen=True)
class NewModel:
    model: ProjectModel
    comparison: Comparison | None
    is_in_use: bool
    remarks: list[str]

    @property
    def verdict(self) -> str:
        return self.comparison.verdict() if self.comparison else NOTHING_HELD_OUT


def plan_for_project(project: Project, start: Path | Recipe | None, *, device: str) -> Plan:
    """From a model, or a new network, or with None from the current model, which is the rival."""
    report, rival = Report(), current_model(project).folder
    plan = plan_training(
        notes_in(project, report),
        Choices(start=start or rival, device=device),
        training_folder(project),
        name=next_model_name(project),
        rival=rival,
    )
    return replace(plan, remarks=[*plan.remarks, *report.faults, *report.notice_lines()])


def take_in(project: Project, result: TrainingResult) -> NewModel:
    """Lists the model, and makes it the current one if it is clearly better."""
    comparison, remarks = result.comparison, result.remarks
    model = adopt_model(project, result.folder, msgspec.to_builtins(comparison))
    if is_better := comparison is not None and comparison.is_better:
        use_model(project, model)
    return NewModel(model, comparison, is_better, remarks)


def is_due(project: Project) -> bool:
    """Whether enough notes have been finished since training was last run or put off."""
    before: int = project.recall("finished_at_training", 0)
    new = status_counts(project)[Status.FINISHED] - before
    return new >= max(_FEWEST_NEW_NOTES, _LEAST_GROWTH * before)


def note_attempt(project: Project) -> None:
    with suppress(ProjectError):
        project.remember("finished_at_training", status_counts(project)[Status.FINISHED])
