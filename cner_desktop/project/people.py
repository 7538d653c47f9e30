"""Who works in a project."""

from sqlalchemy import select

from cner_desktop.project import tables
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project

# The adjudicated version is kept as one more annotator's work, under this name.
GOLD = "(adjudicated)"
_LONGEST_NAME = 100


def checked_name(typed: str, *, allow_gold: bool = False) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
        raise EditRefusedError(
            f"An annotator's name has 1 to {_LONGEST_NAME} printable characters."
        )
    if name == GOLD and not allow_gold:
        raise EditRefusedError(f"{GOLD} is the name of the adjudicated version. Choose another.")
    return name


def annotators(project: Project) -> list[str]:
    """Everyone who has work or an assignment here."""
    reviews = tables.reviews.c
    query = select(reviews.annotator).where(~reviews.deleted, reviews.annotator != GOLD).distinct()
    with project.read() as connection:
        return sorted(connection.scalars(query))
