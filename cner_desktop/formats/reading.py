"""Notes from files and folders in any format, recognised without a flag."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from cner_desktop.formats import json_files
from cner_desktop.formats.archives import unpacked
from cner_desktop.formats.base import Reader, ReadOptions
from cner_desktop.formats.marker import MARKER_FILE, UNFINISHED_FILE, Entry, Marker
from cner_desktop.formats.pool import Pool, find_sources
from cner_desktop.formats.progress import Progress
from cner_desktop.formats.registry import FORMATS
from cner_desktop.formats.report import Report
from cner_desktop.formats.sources import Source
from cner_model import Document
from cner_model.spans import relabelled

_READERS: tuple[Reader, ...] = (
    partial(json_files.read, [format.records for format in FORMATS if format.records]),
    *(format.read for format in FORMATS if format.read),
)
# Files that are likely to hold notes, so that passing over one is a fault.
_ADVICE = {
    **dict.fromkeys((".doc", ".odt"), "Save it as .docx."),
    **dict.fromkeys((".xls", ".ods"), "Save it as .xlsx or .csv."),
    **dict.fromkeys((".7z", ".rar"), "Unpack it first."),
}


def read_documents(
    paths: Iterable[Path],
    report: Report,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Iterator[Document]:
    """Streams the notes. What cannot be read goes into the report, and the rest still arrive."""
    options, paths = options or ReadOptions(), list(paths)
    anything_read, earlier_faults = False, len(report.faults)
    with ExitStack() as archives:
        sources = unpacked(find_sources(with_partners(paths), report), archives, report)
        if progress is not None:
            progress.follow(source.meter for source in sources)
        pool = Pool(sources)
        for source in pool.take(lambda source: source.path.name == UNFINISHED_FILE):
            report.refuse(
                source.path.parent, "an export into it was cut off, so notes may be missing."
            )
        entries = _marker_entries(pool, sources, report)
        for read in _READERS:
            for document in read(pool, options, report):
                anything_read = True
                entry = entries.get(document.id)
                yield with_labels_mapped(entry.applied(document) if entry else document, options)
    for source in pool.take(lambda source: True):
        if anything_read and not source.named and source.suffix not in _ADVICE:
            report.notice("Files skipped, as they are in no format that CNER reads", source)
        else:
            advice = _ADVICE.get(source.suffix, "")
            report.refuse(source, f"it is in no format that CNER reads. {advice}".strip())
    if not anything_read and len(report.faults) == earlier_faults:
        for path in paths:
            report.refuse(path, "it holds no notes.")


def distinct(documents: Iterable[Document], report: Report) -> Iterator[Document]:
    """One note an id, for a caller that has no project to settle it."""
    seen: dict[str, tuple[int, int, str | None]] = {}
    for document in documents:
        identity = hash(document.text), hash(document.spans)
        if document.id not in seen:
            seen[document.id] = *identity, document.annotator
            yield document
            continue
        text, spans, annotator = seen[document.id]
        if identity == (text, spans):
            report.notice("Repeated notes kept once", document.id)
        elif identity[0] == text and annotator and document.annotator not in (None, annotator):
            report.refuse(
                f"Note {document.id}",
                f"the work of {annotator} was taken, and that of {document.annotator} left out. "
                "To keep or choose between several people's work, import it into a project.",
            )
        else:
            other = "labels" if identity[0] == text else "text"
            report.refuse(
                f"Note {document.id}", f"an earlier note has this id, with other {other}."
            )


def with_partners(paths: Iterable[Path]) -> Iterator[Path]:
    """A named label file brings the files near it that it cannot be read without."""
    for path in paths:
        yield path
        if partners := [partner for format in FORMATS for partner in format.partners(path)]:
            yield from filter(Path.is_file, [*partners, path.with_name(MARKER_FILE)])


def _marker_entries(pool: Pool, sources: list[Source], report: Report) -> dict[str, Entry]:
    """By the id that a reader will give the note."""
    markers: dict[PurePath, dict[str, Entry]] = {}
    for source in pool.take(lambda source: source.path.name == MARKER_FILE):
        # Were a damaged marker ignored, model output would arrive as a person's work.
        markers[source.path.parent] = defaultdict(lambda: Entry(finished=False))
        with report.guard(source):
            markers[source.path.parent] = defaultdict(Entry, Marker.decode(source.data()).notes)
    return {
        source.note_id: markers[source.path.parent][source.path.stem]
        for source in sources
        if source.path.parent in markers
    }


def with_labels_mapped(document: Document, options: ReadOptions) -> Document:
    if not (options.label_map and document.spans):
        return document
    return replace(document, spans=relabelled(document.spans, options.label_map))
