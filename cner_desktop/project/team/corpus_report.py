"""The counts and agreement that a paper's methods section needs. It holds no note text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import func, select

from cner_desktop.formats.reports.markdown import markdown_table
from cner_desktop.project.corpus.versions import finished_note_ids, note_versions
from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import note_ids
from cner_desktop.project.storage import tables
from cner_desktop.project.team.agreement import measure_agreement
from cner_desktop.project.team.agreement.measures import COLUMNS
from cner_model import Document
from cner_model.annotations.entities import ASSERTION
from cner_model.text.segmentation import sentences, tokenise

_METHOD = (
    "Agreement is measured before adjudication, over the notes that both of a pair finished and "
    "the parts of the scheme that both had. Exact F1 needs the same fragments and label; overlap "
    "F1 the same label and overlapping edges. Kappa is Cohen's, on each token's label. An "
    "attribute's figure is the share that agree, of the spans that both marked alike. Relation F1 "
    "needs the same type and both ends exact. Rows that join pairs pool their counts. "
    "Intervals are percentiles of 2,000 resamples of the notes that had something to compare."
)


def corpus_report(project: Project) -> str:
    """In Markdown."""
    counts, labels, relations, finished, blind = (Counter[str]() for _ in range(5))
    values: dict[str, Counter[str]] = {each.name: Counter() for each in project.scheme().attributes}
    patients = set()
    for note in note_versions(project, finished_note_ids(project)):
        finished.update(note.people.keys())
        blind.update(name for name, version in note.people.items() if version.blind)
        counts["Finished by two or more"] += len(note.people) > 1
        counts["Adjudicated"] += GOLD in note.finished
        counts["Still in dispute"] += note.is_disputed
        counts["Waiting for an annotator"] += note.is_waiting
        if gold := note.gold:
            tokens = tokenise(note.document.text)
            counts["Gold notes"] += 1
            counts["Gold sentences"] += len(list(sentences(tokens)))
            counts["Gold tokens"] += len(tokens)
            patients.add(note.document.patient)
            labels.update(entity.label for entity in gold.document.entities or ())
            relations.update(relation.type for relation in gold.document.relations)
            for name, value in _values_in(gold.document):
                values[name][value] += 1
    totals = {
        "All notes": len(note_ids(project)),
        **counts,
        "Gold patients": len(patients - {None}),
    }
    people = [(name, count, blind[name]) for name, count in sorted(finished.items())]
    parts = [
        f"# Corpus report: {project.path.stem}",
        markdown_table(["Corpus", "Count"], totals.items()),
        markdown_table(
            ["Gold concepts", "Count"], [*labels.most_common(), ("all", labels.total())]
        ),
        *(
            markdown_table([f"Gold {name}{'s' * (name == ASSERTION)}", "Count"], used.most_common())
            for name, used in values.items()
        ),
        *[markdown_table(["Gold relations", "Count"], relations.most_common())] * bool(relations),
        markdown_table(["Annotator", "Notes finished", "Of them blind"], people),
        markdown_table(["How annotators' spans arose", "Count"], _origins(project)),
    ]
    if (agreement := measure_agreement(project)).pairs:
        parts += [
            markdown_table([by.title(), "Notes", *agreement.columns], agreement.rows(by))
            for by in ("pair", "label")
        ]
        parts += [
            markdown_table(COLUMNS, (each.cells() for each in agreement.pooled.measures)),
            _METHOD,
        ]
    return "\n\n".join(parts) + "\n"


def _values_in(gold: Document) -> Iterator[tuple[str, str]]:
    """Free text may quote the note, so it is only counted."""
    choices = {each.name: each.values for each in gold.scheme.attributes} if gold.scheme else {}
    for annotations in (gold.entities or (), gold.relations):
        for name, value in (pair for each in annotations for pair in each.attributes.items()):
            yield name, value if value in choices[name] else "free text"


def _origins(project: Project) -> list[Sequence[object]]:
    spans = tables.entities.c
    query = select(spans.origin, func.count()).join(tables.notes).group_by(spans.origin)
    query = query.where(~spans.deleted, ~tables.notes.c.removed, spans.annotator != GOLD)
    with project.read() as connection:
        return list(connection.execute(query))
