"""One HTML page of highlighted notes. It runs no script and fetches nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import pairwise
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

from cner_desktop.formats.base import Format, OneFile
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.losses import Detail
from cner_desktop.formats.reports.concepts import confirmed_in
from cner_desktop.formats.reports.wording import attribute_words, code_words, on_one_line, remarks
from cner_desktop.palette import PALETTE
from cner_model import Document, Entity
from cner_model.annotations.entities import Relation

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Annotated notes</title>
<style>
body { font: 16px/1.9 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em;
  color: #1a1a1a; background: white; print-color-adjust: exact; }
article { border-top: 1px solid #ccc; margin-top: 2em; }
h2 { margin-bottom: 0; }
.about { color: #555; margin-top: 0; font-size: 0.9em; }
.text { white-space: pre-wrap; overflow-wrap: anywhere; }
mark { color: inherit; background: var(--tint); border-bottom: 2px solid var(--colour); }
mark.suggested { background: none; border-bottom-style: dashed; }
mark.overlap { border-bottom: 4px double var(--colour); }
mark[data-label]::after { content: attr(data-label); font-size: 0.7em; font-weight: 600;
  margin: 0 0.2em 0 0.4em; color: #444; }
table { border-collapse: collapse; margin-top: 1em; font-size: 0.9em; overflow-wrap: anywhere; }
caption { text-align: left; font-weight: 600; }
th, td { text-align: left; vertical-align: top; padding: 0 1.5em 0 0; border-top: 1px solid #ddd; }
"""


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    # In the order met, with how often. The key can only be written once the notes have been.
    labels: Counter[str] = Counter()
    with TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as notes:
        for document in documents:
            labels.update(span.label for span in document.entities or ())
            notes.write(_Article(document, {label: n for n, label in enumerate(labels)}).html())
        notes.seek(0)
        with path.open("w", encoding="utf-8", newline="") as page:
            page.write(_opening(labels))
            copyfileobj(notes, page)
            page.write("</html>\n")


def _opening(labels: Counter[str]) -> str:
    # By name, so that a label keeps its colour from one export to the next.
    colours = {label: PALETTE[n % len(PALETTE)] for n, label in enumerate(sorted(labels))}
    styles = "".join(
        f".l{n} {{ --colour: {colours[label]}; --tint: {colours[label]}30; }}\n"
        for n, label in enumerate(labels)
    )
    key = " ".join(
        f'<mark class="l{n}">{escape(label)}: {uses:,}</mark>'
        for n, (label, uses) in enumerate(labels.items())
    )
    return (
        f"{_HEAD}{styles}</style>\n<h1>Annotated notes</h1>\n<p>{key}</p>\n"
        '<p class="about">A shaded concept is confirmed. A dashed line marks a suggestion, '
        "which nobody has checked. A double line marks overlapping concepts. A number "
        "joins the pieces of one concept, and names it in the note's relations.</p>\n"
    )


class _Article:
    """One note, with its relations under it."""

    def __init__(self, document: Document, label_numbers: Mapping[str, int]) -> None:
        self._document, self._label_numbers = document, label_numbers
        self._is_confirmed = confirmed_in(document)
        ends = {end.key for each in document.relations for end in (each.source, each.target)}
        numbered = sorted(ends | {each.key for each in document.entities or () if each.gaps})
        self._numbers = {key: number for number, key in enumerate(numbered, 1)}

    def html(self) -> str:
        note = self._document
        about = {"Patient": note.patient, "Date": note.date, "Annotator": note.annotator}
        facts = ["Finished" if note.is_finished else "Not finished"]
        facts += (
            f"{name}: {value}" for name, value in [*about.items(), *note.meta.items()] if value
        )
        return (
            f'<article>\n<h2>{escape(note.id)}</h2>\n<p class="about">{escape(" · ".join(facts))}'
            f'</p>\n<div class="text">{"".join(self._stretches())}</div>\n'
            f"{self._relations() if note.relations else ''}</article>\n"
        )

    def _stretches(self) -> Iterator[str]:
        """The text cut at every fragment's edge, as entities may overlap and elements may not."""
        text, edges = self._document.text, {0, len(self._document.text)}
        # Each fragment as its end and its entity, by its start.
        starting: dict[int, list[tuple[int, Entity]]] = defaultdict(list)
        for entity in self._document.entities or ():
            for start, end in entity.fragments:
                starting[start].append((end, entity))
                edges |= {start, end}
        covering: list[tuple[int, Entity]] = []
        for start, end in pairwise(sorted(edges)):
            covering = [each for each in covering if each[0] > start] + starting[start]
            words = escape(text[start:end])
            yield f"<mark {self._marking(covering, end)}>{words}</mark>" if covering else words

    def _marking(self, covering: list[tuple[int, Entity]], end: int) -> str:
        entities = [entity for _, entity in covering]
        inmost = min(entities, key=lambda each: each.end - each.start)
        classes = f"l{self._label_numbers[inmost.label]}" + " overlap" * (len(entities) > 1)
        classes += " suggested" * (not self._is_confirmed(inmost))
        tip = "; ".join(", ".join([each.label, *self._details(each)]) for each in entities)
        ending = " + ".join(
            self._tag(entity) if end == entity.end else f"#{self._numbers[entity.key]} …"
            for last, entity in covering
            if last == end
        )
        shown = f' data-label="{escape(ending)}"' if ending else ""
        return f'class="{classes}" title="{escape(tip)}"{shown}'

    def _tag(self, entity: Entity) -> str:
        number = f"#{self._numbers[entity.key]} " if entity.key in self._numbers else ""
        said = *remarks(entity, self._document.scheme), *map(code_words, entity.codes)
        return number + ", ".join([entity.label, *said])

    def _details(self, annotation: Entity | Relation) -> Iterator[str]:
        for name, value in annotation.attributes.items():
            score = annotation.scores.get(name)
            yield attribute_words(name, value) + ("" if score is None else f" ({score:.2f})")
        yield "confirmed" if self._is_confirmed(annotation) else "suggested"
        if annotation.score is not None:
            yield f"score {annotation.score:.2f}"

    def _relations(self) -> str:
        def named(end: Entity) -> str:
            return f"{on_one_line(end, self._document.text)} ({self._tag(end)})"

        rows = (
            (named(each.source), each.type, named(each.target), ", ".join(self._details(each)))
            for each in self._document.relations
        )
        return (
            "<table>\n<caption>Relations</caption>\n"
            + _table_row("th", ("From", "Relation", "To", "Details"))
            + "".join(_table_row("td", row) for row in rows)
            + "</table>\n"
        )


def _table_row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"


FORMAT = Format(
    name="html",
    title="Web page of highlighted notes",
    writer=OneFile(".html", _write),
    loses=(Detail.KEPT,),
)
