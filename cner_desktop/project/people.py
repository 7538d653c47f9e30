"""Who works in a project."""

import unicodedata

from sqlalchemy import select

from cner_desktop.project import tables
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project

# The adjudicated version is kept as one more annotator's work, under this name.
GOLD = "(adjudicated)"
_LONGEST_NAME = 100


def checked_name(typed: str, *, allow_gold: bool = False) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
        raise EditRefusedError(
            f"An annotator's name has 1 to {_LONGEST_NAME} printable characters."
        )
    if name.casefold() == GOLD and not (allow_gold and name == GOLD):
        raise EditRefusedError(f"{GOLD} is the name of the adjudicated version. Choose another.")
    return name


def annotators(project: Project) -> list[str]:
    """Everyone who has work or an assignment here."""
    reviews = tables.reviews.c
    query = select(reviews.annotator).where(~reviews.deleted, reviews.annotator != GOLD).distinct()
    with project.read() as connection:
        return sorted(connection.scalars(query))


def known_spelling(project: Project, typed: str) -> str:
    """The name as the project has it, so that "ann" does not become a second Ann."""
    name, known = checked_name(typed), [*annotators(project), project.user]
    if name in known:
        return name
    return next((other for other in known if other.casefold() == name.casefold()), name)


def is_team(project: Project) -> bool:
    """Whether anyone else works here. If not, nothing about teams needs to be shown."""
    return any(name != project.user for name in annotators(project))


def handed_to(project: Project) -> str | None:
    """Whose file this is, if it was handed out."""
    owner: str | None = project.recall("handed_to")
    return owner
