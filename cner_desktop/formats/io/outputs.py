"""The place that a user names for an output: whether it is free, and putting a file there."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cner_desktop.formats.io.file_names import UNFINISHED_FILE
from cner_desktop.formats.io.staging import clear_abandoned, put_in_place, scratch_in
from cner_model import CnerError


class OutputExistsError(CnerError):
    """The place to write to holds something, and the user has not agreed to write there."""


def followed(out: Path) -> Path:
    """What a link leads to, so that writing there leaves the link a link."""
    if not out.is_symlink() or _is_stream(out):
        return out
    with suppress(OSError, RuntimeError):
        if (target := out.resolve()).parent.is_dir():
            return target
    raise CnerError(f"{out} is a link to a folder that is not there. Is its disk connected?")


def check_output(out: Path, *, is_folder: bool, force: bool, inputs: Sequence[Path] = ()) -> None:
    out = followed(out)
    if out.suffix == ".cner" and out.is_file():
        raise CnerError(f"{out} is a project, which is never overwritten. Choose another place.")
    for folder in (out.parent, out):
        clear_abandoned(folder)
    if not out.exists():
        return
    around = {path.resolve() for path in inputs} & {*out.resolve().parents}
    if (around and out.is_file()) or any(each.exists() and out.samefile(each) for each in inputs):
        raise CnerError(f"{out} is an input, which is never overwritten. Choose another place.")
    if around and is_folder and out.is_dir() and any(out.iterdir()):
        raise CnerError(f"{out} lies in an input, and would be read too. Choose another place.")
    if out.is_dir() != is_folder:
        found = "pipe or a device" if _is_stream(out) else "file" if is_folder else "folder"
        raise CnerError(
            f"{out} is a {found}, but a {'folder' if is_folder else 'file'} is needed here."
        )
    if force or _is_stream(out) or (is_folder and (out / UNFINISHED_FILE).exists()):
        return
    if any(out.iterdir()) if is_folder else out.stat().st_size:
        raise OutputExistsError(f"{out} is not empty. Choose another place, or add --force.")


@contextmanager
def whole_file(out: Path, *, force: bool, inputs: Sequence[Path]) -> Iterator[Path]:
    """A path to write to, which becomes `out` once the block has ended well."""
    out = followed(out)
    check_output(out, is_folder=False, force=force, inputs=inputs)
    with staged_for(out, inputs) as staged:
        yield staged
        place_file(staged, out)


@contextmanager
def staged_for(out: Path, inputs: Sequence[Path]) -> Iterator[Path]:
    """A free path to write to first. For a pipe, it is beside the input that holds the text."""
    try:
        near = inputs[0].resolve() if inputs and _is_stream(out) else out
        beside = near if near.is_dir() else near.parent
        beside.mkdir(parents=True, exist_ok=True)
        with scratch_in(beside) as scratch:
            yield scratch / f"export{out.suffix}"
    except OSError as error:
        raise CnerError(f"{out} cannot be written: {error.strerror or error}.") from error


def place_file(staged: Path, out: Path) -> None:
    if _is_stream(out):
        with staged.open("rb") as source, out.open("ab") as stream:
            shutil.copyfileobj(source, stream)
    else:
        put_in_place(staged, out)


def _is_stream(path: Path) -> bool:
    """The shell may have sent standard output to a file, which is then its to empty or add to."""
    is_descriptor = path.as_posix().startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return path.exists() and (is_descriptor or not (path.is_file() or path.is_dir()))
