"""The team's annotation guide, which travels with the project."""

import re
from collections.abc import Iterable, Iterator

from sqlalchemy import select

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.storage import tables
from cner_model.annotations.built_in import CHART_REVIEW, CONCEPTS
from cner_model.annotations.schemes import FLAG, Scheme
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
    """The rules for problems, tests and treatments, or for any other scheme, an outline of it."""
    scheme, labels = project.scheme(), project.labels()
    if not all(map(labels.named, CONCEPTS.label_names)):
        return "\n".join(_outline(scheme))
    return labelling_guide(chart_review=not any(CHART_REVIEW.known - scheme.known))


def write_guide(project: Project, text: str) -> None:
    """One step of undo. A blank text brings back the shipped guide."""
    if len(text) > _LONGEST:
        raise EditRefusedError(f"A guide has at most {_LONGEST:,} characters.")
    if text != read_guide(project):
        with project.edit("Edit the guide") as edit:
            edit.put(tables.pages, PAGE, text=text if text.strip() else "", deleted=False)


def _outline(scheme: Scheme) -> Iterator[str]:
    yield "# Labelling guide\n"
    yield "No rules have been written for this project yet. Choose Edit, and say what each of these"
    yield "means, with examples, and where a span starts and ends.\n\n## Labels\n"
    yield from (f"- **{_plain([name])}**" for name in sorted(scheme.label_names, key=str.casefold))
    if scheme.attributes:
        yield "\n## Attributes\n"
    for each in scheme.attributes:
        values = ["set or not"] if each.values == (FLAG,) else list(map(each.title, each.values))
        values += ["any text"] * each.free_text
        takers = _plain(each.labels + each.relations)
        yield f"- **{_plain([each.name])}**, on {takers}: {_plain(values)}"
    if scheme.relations:
        yield "\n## Relation types\n"
    for kind in scheme.relations:
        yield f"- **{_plain([kind.name])}**, from {_plain(kind.sources)} to {_plain(kind.targets)}"


def _plain(names: Iterable[str]) -> str:
    """A name is never read as Markdown."""
    return re.sub(r"[\\`*\[\]<>&~]|\b_|_\b", r"\\\g<0>", ", ".join(names)) or "nothing"
