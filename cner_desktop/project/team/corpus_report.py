"""The counts and agreement that a paper's methods section needs. It holds no note text."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import func, select

from cner_desktop.formats.reports.markdown import markdown_table
from cner_desktop.project.corpus.versions import finished_note_ids, note_versions
from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import note_ids
from cner_desktop.project.storage import tables
from cner_desktop.project.team.agreement import COLUMNS, measure_agreement
from cner_model.text.segmentation import sentences, tokenise

_METHOD = (
    "Agreement is measured before adjudication, over the notes that both of a pair finished and "
    "the labels that both had. Exact F1 needs the same edges and label; overlap F1 the same label "
    "and a shared character. Kappa is Cohen's, on each token's label. Assertions gives the share "
    "that agree, of the spans that both marked alike. Rows that join pairs pool their counts."
)


def corpus_report(project: Project) -> str:
    """In Markdown."""
    counts, labels, assertions, finished, blind = (Counter[str]() for _ in range(5))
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
            labels.update(span.label for span in gold.spans)
            assertions.update(span.assertion for span in gold.spans if span.assertion)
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
        markdown_table(["Gold assertions", "Count"], assertions.most_common()),
        markdown_table(["Annotator", "Notes finished", "Of them blind"], people),
        markdown_table(["How annotators' spans arose", "Count"], _origins(project)),
    ]
    if (agreement := measure_agreement(project)).pairs:
        parts += [
            markdown_table([by.title(), "Notes", *COLUMNS], agreement.rows(by))
            for by in ("pair", "label")
        ]
        parts.append(_METHOD)
    return "\n\n".join(parts) + "\n"


def _origins(project: Project) -> list[Sequence[object]]:
    spans = tables.annotations.c
    query = select(spans.origin, func.count()).join(tables.notes).group_by(spans.origin)
    query = query.where(~spans.deleted, ~tables.notes.c.removed, spans.annotator != GOLD)
    with project.read() as connection:
        return list(connection.execute(query))
