"""When a project is ready for training, and what a run on it should be."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cner_desktop.formats import Report
from cner_desktop.jobs.training import TrainingRequest, cautions, fine_tuning_settings
from cner_desktop.project.corpus.models import current_model, next_model_name, training_folder
from cner_desktop.project.corpus.split import split_project
from cner_desktop.project.errors import ProjectError
from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import status_counts
from cner_desktop.project.review.review import Status
from cner_model.settings import Recipe
from cner_model.training.corpus import Corpus

_FEWEST_NEW_NOTES = 10
_LEAST_GROWTH = 0.25


@dataclass(frozen=True)
class Plan:
    request: TrainingRequest
    # What the user should know about it.
    remarks: list[str]


def plan_training(project: Project, start: Path | Recipe | None, *, device: str) -> Plan:
    """From a model, or a new network, or with None from the current model."""
    report, rival = Report(), current_model(project).folder
    split = split_project(project, report)
    corpus = Corpus.of(split.training)
    start = start or rival
    request = TrainingRequest(
        split=split,
        out=training_folder(project),
        start=start if isinstance(start, Path) else start.network,
        settings=fine_tuning_settings(start, corpus) if isinstance(start, Path) else start.training,
        rival=rival,
        renamed=project.labels().current_names(),
        device=device,
        name=next_model_name(project),
    )
    return Plan(request, [*cautions(corpus), *report.notice_lines()])


def is_due(project: Project) -> bool:
    """Whether enough notes have been finished since training was last run or put off."""
    before: int = project.recall("finished_at_training", 0)
    new = status_counts(project)[Status.FINISHED] - before
    return new >= max(_FEWEST_NEW_NOTES, _LEAST_GROWTH * before)


def note_attempt(project: Project) -> None:
    with suppress(ProjectError):
        project.remember("finished_at_training", status_counts(project)[Status.FINISHED])
