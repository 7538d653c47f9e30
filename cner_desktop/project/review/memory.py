"""One person's decisions in a project, as a memory of phrases. It is never stored."""

from sqlalchemy import select

from cner_desktop.project.project import Project
from cner_desktop.project.records.annotation_rows import entity_in, read_suggestions
from cner_desktop.project.records.scheme.known import ids_in
from cner_desktop.project.records.scheme.label_set import LabelSet
from cner_desktop.project.records.scheme.stored import StoredScheme
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_model import Document, Entity
from cner_model.text.phrases import PhraseMemory, tally

# The latest that the person worked on. A trained model has long since learnt the earlier ones.
MOST_NOTES = 500
_SWITCHED_OFF = "forget_phrases"


def is_remembering(project: Project) -> bool:
    return not project.recall(_SWITCHED_OFF)


def set_remembering(project: Project, wanted: bool) -> None:
    project.remember(_SWITCHED_OFF, not wanted)


def memory_of(project: Project, annotator: str) -> PhraseMemory:
    """Nobody else's work is in it, so that annotators stay independent of one another."""
    memory, reviews = PhraseMemory(), tables.reviews.c
    latest = (
        select(reviews.note_id)
        .filter_by(annotator=annotator, deleted=False)
        .where(reviews.status != Status.NEW)
        .order_by(reviews.changed_at.desc(), reviews.note_id.desc())
        .limit(MOST_NOTES)
    )
    with project.read() as connection:
        note_ids, labels = list(connection.scalars(latest)), StoredScheme(connection).labels
    for note_id in reversed(note_ids):
        learn_again(memory, project, note_id, annotator, labels)
    return memory


def learn_again(
    memory: PhraseMemory, project: Project, note_id: int, annotator: str, labels: LabelSet
) -> None:
    """Brings it up to date with one note."""
    memory.learn(note_id, tally("", (), ()))
    with project.read() as connection:
        if not (text := connection.scalar(select(tables.note_texts.c.text).filter_by(id=note_id))):
            return
        mine = {"note_id": note_id, "annotator": annotator, "deleted": False}
        rows, rejections = (
            connection.execute(select(table).filter_by(**mine)).mappings().all()
            for table in (tables.entities, tables.rejections)
        )
        review = connection.execute(select(tables.reviews).filter_by(**mine)).first()
        acted_on = (row["suggested"] for row in (*rows, *rejections) if row["suggested"])
        judged = [
            Entity(
                each["start"],
                each["end"],
                labels.id_shown(each["label_id"]) or "",
                model=each["model_id"],
            )
            for each in acted_on
        ]
        shown = ((entity_in(row), labels.id_shown(row["label_id"])) for row in rows)
        marked = [entity._replace(label=label) for entity, label in shown if label]
        if review is not None and review.status == Status.FINISHED:
            # Whether or not they saw it, they have said no to all else that would be suggested.
            known = ids_in(connection, review.known or ())
            given = read_suggestions(connection, note_id, labels.id_shown).entities
            offered = memory.revised(Document("", text, tuple(given))).entities or ()
            keys = {each.key for each in marked}
            judged += [each for each in offered if each.label in known and each.key not in keys]
    memory.learn(note_id, tally(text, marked, judged))
