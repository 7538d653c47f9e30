"""Who works in a project."""

from cner_desktop.project.names import checked_name, spelt_as_in
from cner_desktop.project.project import Project


def known_spelling(project: Project, typed: str) -> str:
    return spelt_as_in([*project.people(), project.user], checked_name(typed))


def is_team(project: Project) -> bool:
    """Whether anyone else works here. If not, nothing about teams needs to be shown."""
    return any(name != project.user for name in project.people())


def handed_to(project: Project) -> str | None:
    """Whose file this is, if it was handed out."""
    owner: str | None = project.recall("handed_to")
    return owner
