"""Notes from files and folders in any format, recognised without a flag."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from cner_desktop.formats.base import ReadOptions
from cner_desktop.formats.marker import MARKER_FILE, Entry, Marker
from cner_desktop.formats.registry import FORMATS
from cner_desktop.formats.report import Report
from cner_desktop.formats.sources import Pool, Source, find_sources
from cner_model import Document
from cner_model.spans import relabelled


def read_documents(
    paths: Iterable[Path], report: Report, options: ReadOptions | None = None
) -> Iterator[Document]:
    """Streams the notes. What cannot be read goes into the report, and the rest still arrive."""
    options = options or ReadOptions()
    sources = find_sources(_with_partners(paths), report)
    pool = Pool(sources)
    entries = _marker_entries(pool, sources, report)
    anything_read = False
    for format in FORMATS:
        for document in format.read(pool, options, report) if format.read else ():
            anything_read = True
            entry = entries.get(document.id)
            yield with_labels_mapped(entry.applied(document) if entry else document, options)
    for source in pool.take(lambda source: True):
        if anything_read:
            report.notice("Files skipped, as they are in no format that CNER reads", source)
        else:
            report.refuse(source, "it is in no format that CNER reads.")


def distinct(documents: Iterable[Document], report: Report) -> Iterator[Document]:
    """One note an id, for a caller that has no project to settle it."""
    seen: dict[str, tuple[int, int]] = {}
    for document in documents:
        identity = hash(document.text), hash(document.spans)
        if document.id not in seen:
            seen[document.id] = identity
            yield document
        elif seen[document.id] == identity:
            report.notice("Repeated notes kept once", document.id)
        else:
            other = "labels" if seen[document.id][0] == identity[0] else "text"
            report.refuse(
                f"Note {document.id}", f"an earlier note has this id, with other {other}."
            )


def _with_partners(paths: Iterable[Path]) -> Iterator[Path]:
    """A named label file brings the files beside it that it cannot be read without."""
    for path in paths:
        yield path
        for format in FORMATS:
            suffixes = getattr(format.writer, "suffixes", ())
            if path.suffix.lower() in suffixes and path.suffix.lower() != ".txt":
                partners = [*map(path.with_suffix, suffixes), path.with_name(MARKER_FILE)]
                yield from filter(Path.is_file, partners)


def _marker_entries(pool: Pool, sources: list[Source], report: Report) -> dict[str, Entry]:
    """By the id that a reader will give the note."""
    markers = {}
    for source in pool.take(lambda source: source.path.name == MARKER_FILE):
        with report.guard(source), source.open() as file:
            markers[source.path.parent] = Marker.decode(file.read()).notes
    return {
        source.note_id: entry
        for source in sources
        if (entry := markers.get(source.path.parent, {}).get(source.path.stem))
    }


def with_labels_mapped(document: Document, options: ReadOptions) -> Document:
    if not (options.label_map and document.spans):
        return document
    return replace(document, spans=relabelled(document.spans, options.label_map))
