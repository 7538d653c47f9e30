"""Writes notes out whole or not at all, and never over an input."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cner_desktop.formats.base import FilesPerNote, Format
from cner_desktop.formats.file_names import FileNames
from cner_desktop.formats.marker import MARKER_FILE, UNFINISHED_FILE, Entry, Marker
from cner_desktop.formats.reading import with_partners
from cner_desktop.formats.report import Report
from cner_model import CnerError, Document


class OutputExistsError(CnerError):
    """The place to write to holds something, and the user has not agreed to replace it."""


def check_output(out: Path, *, is_folder: bool, force: bool, inputs: Sequence[Path] = ()) -> None:
    if out.suffix == ".cner" and out.is_file():
        raise CnerError(f"{out} is a project, which is never overwritten. Choose another place.")
    if not out.exists():
        return
    if any(path.exists() and out.samefile(path) for path in inputs):
        raise CnerError(f"{out} is an input, which is never overwritten. Choose another place.")
    if out.is_dir() != is_folder:
        wanted, found = ("folder", "file") if is_folder else ("file", "folder")
        raise CnerError(f"{out} is a {found}, but a {wanted} is needed here.")
    if not force and (any(out.iterdir()) if is_folder else out.stat().st_size):
        raise OutputExistsError(f"{out} is not empty. Choose another place, or add --force.")


@contextmanager
def whole_file(out: Path, *, force: bool) -> Iterator[Path]:
    """A path to write to, which becomes `out` once the block has ended well."""
    check_output(out, is_folder=False, force=force)
    with _staging(out) as staged:
        yield staged
        staged.replace(out)


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """On the same disk, so that the rename is atomic and patient text goes nowhere else."""
    try:
        beside = out if out.is_dir() else out.parent
        beside.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".cner-unfinished-", dir=beside) as scratch:
            yield Path(scratch) / f"export{out.suffix}"
    except OSError as error:
        raise CnerError(f"{out} cannot be written: {error.strerror or error}.") from error


def write_documents(
    documents: Iterable[Document],
    out: Path,
    format: Format,
    report: Report,
    *,
    force: bool = False,
    inputs: Sequence[Path] = (),
) -> int:
    """Returns how many notes were written. With none, nothing is made.

    With `force`, files of the same name in a folder are replaced, and all others are kept.
    """
    writer = format.writer
    if writer is None:
        raise CnerError(f"{format.title} can be read, but not written.")
    check_output(out, is_folder=isinstance(writer, FilesPerNote), force=force, inputs=inputs)
    count = 0

    def counted() -> Iterator[Document]:
        nonlocal count
        for document in documents:
            count += 1
            if lost := [detail for detail in format.loses if detail.is_in(document)]:
                report.notice(f"Notes with details that {format.name} has no place for", *lost)
            yield document

    with _staging(out) as staged:
        if isinstance(writer, FilesPerNote):
            stems = _write_folder(counted(), staged, writer, report)
            if count:
                _place_folder(staged, out, stems, writer, inputs)
        else:
            writer.write(counted(), staged, report)
            if count:
                _refuse_inputs([out], inputs)
                staged.replace(out)
    return count


def _write_folder(
    documents: Iterable[Document], folder: Path, writer: FilesPerNote, report: Report
) -> set[str]:
    folder.mkdir()
    names, marker = FileNames(), Marker({})
    stems: set[str] = set()
    labels: set[str] = set()
    for document in documents:
        stem = names.stem_for(document.id)
        stems.add(stem)
        labels.update(span.label for span in document.spans or ())
        for suffix, content in writer.render(document, report).items():
            (folder / f"{stem}{suffix}").write_bytes(content.encode())
        entry = Entry(
            id=None if stem == document.id else document.id,
            finished=document.spans is None or document.is_finished,
        )
        if entry.id is not None:
            report.notice("Notes whose id was made safe as a file name", stem)
        if entry != Entry():
            marker.notes[stem] = entry
    for name, content in writer.shared(labels).items():
        (folder / name).write_bytes(content.encode())
    if marker.notes:
        (folder / MARKER_FILE).write_bytes(marker.encode())
    return stems


def _place_folder(
    staged: Path, out: Path, stems: set[str], writer: FilesPerNote, inputs: Sequence[Path]
) -> None:
    if not out.exists():
        staged.rename(out)
        return
    # Also a note's files that this export lacks: an old .ast would not fit the new .txt.
    replaced = [out / f"{stem}{suffix}" for stem in stems for suffix in writer.suffixes]
    replaced += [out / name for name in writer.shared(())]
    _refuse_inputs(replaced, inputs)
    old, new = (_marker_in(folder).notes for folder in (out, staged))
    marker = Marker({stem: entry for stem, entry in old.items() if stem not in stems} | new)
    (staged / MARKER_FILE).unlink(missing_ok=True)
    (out / UNFINISHED_FILE).write_text("The export into this folder was cut off. Run it again.\n")
    if marker.notes:
        (out / MARKER_FILE).write_bytes(marker.encode())
    for path in replaced:
        if (staged / path.name).exists():
            shutil.move(staged / path.name, path)
        else:
            path.unlink(missing_ok=True)
    if not marker.notes:
        (out / MARKER_FILE).unlink(missing_ok=True)
    (out / UNFINISHED_FILE).unlink()


def _marker_in(folder: Path) -> Marker:
    path = folder / MARKER_FILE
    return Marker.decode(path.read_bytes()) if path.exists() else Marker({})


def _refuse_inputs(targets: Iterable[Path], inputs: Sequence[Path]) -> None:
    roots = {path.resolve() for path in with_partners(inputs)}
    for target in filter(Path.exists, targets):
        real = target.resolve()
        if not roots.isdisjoint([real, *real.parents]):
            raise CnerError(f"{target} is an input, which is never overwritten.")
