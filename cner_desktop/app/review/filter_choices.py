"""What the note list and the search can be filtered and ordered by."""

from cner_desktop.app.session import Session
from cner_desktop.project.review.finding.ordering import Order
from cner_desktop.project.review.finding.spans import Value
from cner_model.annotations.schemes import FLAG

ORDERS = {
    "Import order": Order.IMPORT,
    "By patient": Order.PATIENT,
    "Oldest first": Order.OLDEST,
    "Newest first": Order.NEWEST,
}


def label_choices(session: Session) -> list[tuple[str, str]]:
    """Names and ids, in alphabetical order."""
    return sorted(((each.name, each.id) for each in session.labels), key=lambda c: c[0].casefold())


def value_choices(session: Session, label_id: str | None) -> list[tuple[str, Value]]:
    """The listed values of the attributes that this label takes, or that any does."""
    scheme = session.scheme
    taken = scheme.attributes_of(session.labels[label_id].name) if label_id else scheme.attributes
    return [
        (each.name if value == FLAG else f"{each.title(value)} ({each.name})", (each.name, value))
        for each in taken
        if each.labels
        for value in each.values
    ]


def still_offered(
    session: Session, label_id: str | None, value: Value | None
) -> tuple[str | None, Value | None]:
    """Less what the scheme no longer holds, and a value that the label does not take."""
    if label_id not in {each.id for each in session.labels}:
        label_id = None
    values = [each for _, each in value_choices(session, label_id)]
    return label_id, value if value in values else None
