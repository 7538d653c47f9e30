"""One HTML page of highlighted notes. It runs no script and fetches nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

from cner_desktop.formats.base import Format, OneFile
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.reports.concepts import is_confirmed
from cner_desktop.palette import PALETTE
from cner_model import Document, Entity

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
"""


def _write(documents: Iterable[Document], path: Path, report: Report) -> None:
    # In the order met, with how often. The key can only be written once the notes have been.
    labels: Counter[str] = Counter()
    with TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as notes:
        for document in documents:
            labels.update(span.label for span in document.entities or ())
            notes.write(_article(document, {label: n for n, label in enumerate(labels)}))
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
        "which nobody has checked. A double line marks overlapping concepts.</p>\n"
    )


def _article(document: Document, numbers: dict[str, int]) -> str:
    about = {"Patient": document.patient, "Annotator": document.annotator}
    facts = ["Finished" if document.is_finished else "Not finished"]
    facts += (
        f"{name}: {value}" for name, value in [*about.items(), *document.meta.items()] if value
    )
    return (
        f'<article>\n<h2>{escape(document.id)}</h2>\n<p class="about">{escape(" · ".join(facts))}'
        f'</p>\n<div class="text">{"".join(_stretches(document, numbers))}</div>\n</article>\n'
    )


def _stretches(document: Document, numbers: dict[str, int]) -> Iterator[str]:
    """The text cut at every span's edge, as spans may overlap and elements may not."""
    starting: dict[int, list[Entity]] = defaultdict(list)
    for span in document.entities or ():
        starting[span.start].append(span)
    edges = {0, len(document.text), *starting, *(span.end for span in document.entities or ())}
    covering: list[Entity] = []
    for start, end in pairwise(sorted(edges)):
        covering = [span for span in covering if span.end > start] + starting[start]
        words = escape(document.text[start:end])
        if not covering:
            yield words
            continue
        inmost = min(covering, key=lambda span: span.end - span.start)
        classes = f"l{numbers[inmost.label]}" + " overlap" * (len(covering) > 1)
        classes += " suggested" * (not is_confirmed(document, inmost))
        tip = "; ".join(_described(document, span) for span in covering)
        ending = " + ".join(_tag(span) for span in covering if span.end == end)
        shown = f' data-label="{escape(ending)}"' if ending else ""
        yield f'<mark class="{classes}" title="{escape(tip)}"{shown}>{words}</mark>'


def _tag(span: Entity) -> str:
    is_plain = span.assertion in (None, "present")
    return span.label if is_plain else f"{span.label}, {str(span.assertion).replace('_', ' ')}"


def _described(document: Document, span: Entity) -> str:
    status = "confirmed" if is_confirmed(document, span) else "suggested"
    score = None if span.score is None else f"score {span.score:.2f}"
    return ", ".join(filter(None, (span.label, span.assertion, status, score)))


FORMAT = Format(name="html", title="Web page of highlighted notes", writer=OneFile(".html", _write))
