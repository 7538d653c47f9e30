"""What a span's tag says."""

from collections.abc import Mapping
from functools import lru_cache

from cner_desktop.project.records.label_set import StoredLabel
from cner_desktop.ui.note.highlights import Look
from cner_model import Entity


def assertion_title(assertion: str | None) -> str:
    return "someone else" if assertion == "associated_with_someone_else" else assertion or ""


def score_text(score: float | None) -> str:
    """Rounded down: a model is never certain."""
    return "" if score is None else f"{min(99, int(100 * score))}%"


def disputed_look(label: StoredLabel, marked: Mapping[str, Entity]) -> Look:
    """Names who marked the span, each with their assertion where those differ."""
    claims = {who: entity.assertion for who, entity in marked.items()}
    stated = set(filter(None, claims.values()))
    if len(stated) > 1:
        tag = ", ".join(f"{who} {assertion_title(said)}".strip() for who, said in claims.items())
    else:
        tag = " ".join([*map(assertion_title, stated - {"present"}), f"by {', '.join(claims)}"])
    return Look(label.colour, (f"{label.name} {tag}", f"{label.name[:4]} {tag}"), False, True)


@lru_cache(maxsize=2000)
def look_of(mark: Entity, label: StoredLabel, *, doubtful: bool = False) -> Look:
    """ "Present" goes without saying. Any other assertion is the last thing to be left off."""
    assertion = "" if mark.assertion == "present" else assertion_title(mark.assertion)
    doubt = f"{score_text(mark.score)}?" if doubtful else ""
    forms = (
        (label.name, assertion, doubt),
        (label.name, assertion, doubt[-1:]),
        (label.name[:4], assertion, doubt[-1:]),
        (label.name[:2], assertion[:3], doubt[-1:]),
    )
    tags = tuple(" ".join(filter(None, form)) for form in forms)
    return Look(label.colour, tags, mark.is_confirmed, doubtful)
