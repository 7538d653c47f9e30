"""The team's annotation guide, which travels with the project."""

from sqlalchemy import select

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.storage import tables
from cner_model.annotations.built_in import CHART_REVIEW
from cner_resources import labelling_guide

PAGE = "guide"
_LONGEST = 500_000


def read_guide(project: Project) -> str:
    """In Markdown. It is the shipped guide until someone writes another."""
    query = select(tables.pages.c.text).filter_by(id=PAGE, deleted=False)
    with project.read() as connection:
        text: str | None = connection.scalar(query)
    return text or shipped_guide(project)


def shipped_guide(project: Project) -> str:
    lacking = CHART_REVIEW.known - project.scheme().known
    return labelling_guide(chart_review=not any(lacking))


def write_guide(project: Project, text: str) -> None:
    """One step of undo. A blank text brings back the shipped guide."""
    if len(text) > _LONGEST:
        raise EditRefusedError(f"A guide has at most {_LONGEST:,} characters.")
    if text != read_guide(project):
        with project.edit("Edit the guide") as edit:
            edit.put(tables.pages, PAGE, text=text if text.strip() else "", deleted=False)
