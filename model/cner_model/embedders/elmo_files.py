"""Finds and reads ELMo's two files, as AllenNLP and bilm-tf publish them."""

import io
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePath
from typing import Literal

import h5py
import msgspec
import numpy as np
from msgspec import Struct

from cner_model.embedders.features import Floats
from cner_model.errors import TrainingError
from cner_model.settings import Count, PositiveCount

_SUFFIXES = (".json", ".hdf5", ".h5")


class _Embedding(Struct):
    dim: PositiveCount


class _CharCnn(Struct):
    embedding: _Embedding
    # The width and the number of each kind of filter.
    filters: list[tuple[PositiveCount, PositiveCount]]
    n_highway: Count
    activation: Literal["relu", "tanh"] = "relu"


class _Lstm(Struct):
    dim: PositiveCount
    projection_dim: PositiveCount
    n_layers: PositiveCount
    cell_clip: float | None = None
    proj_clip: float | None = None
    use_skip_connections: bool = True


class Shape(Struct):
    """What matters of options.json."""

    char_cnn: _CharCnn
    lstm: _Lstm


def read_elmo(source: Path) -> tuple[Shape, dict[str, Floats]]:
    """From an archive, a folder, or either of the two files."""
    weights: dict[str, Floats] = {}

    def keep(name: str, item: object) -> None:
        if isinstance(item, h5py.Dataset):
            weights[name] = np.asarray(item, dtype=np.float32)

    try:
        files = _files(source)
        options = files[_only(files, source, "options.json")]
        shape = msgspec.json.decode(
            options.read_bytes() if isinstance(options, Path) else options.read(), type=Shape
        )
        with h5py.File(files[_only(files, source, ".hdf5", ".h5")], "r") as stored:
            stored.visititems(keep)
    except (
        OSError,
        EOFError,
        RuntimeError,
        zlib.error,
        tarfile.TarError,
        zipfile.BadZipFile,
        ValueError,
    ) as error:
        raise TrainingError(f"The ELMo files in {source} cannot be read: {error}") from error
    return shape, weights


def _files(source: Path) -> dict[str, Path | io.BytesIO]:
    if source.is_dir() or (source.suffix in _SUFFIXES and source.exists()):
        near = source.rglob("*") if source.is_dir() else source.parent.iterdir()
        return {str(path): path for path in near}
    if zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as zipped:
            names = [name for name in zipped.namelist() if name.endswith(_SUFFIXES)]
            return {name: io.BytesIO(zipped.read(name)) for name in names}
    with tarfile.open(source) as archive:
        return {
            member.name: io.BytesIO(file.read())
            for member in archive
            if member.isfile() and member.name.endswith(_SUFFIXES)
            if (file := archive.extractfile(member))
        }


def _only(files: dict[str, Path | io.BytesIO], source: Path, *endings: str) -> str:
    names = [n for n in files if n.endswith(endings) and not PurePath(n).name.startswith(".")]
    # The file that the user named, or its partner, or else the one that says what it is.
    stem = source.stem.removesuffix("weights").removesuffix("options")
    for likely in (
        [name for name in names if PurePath(name) == source],
        [name for name in names if stem and PurePath(name).name.startswith(stem)],
        [name for name in names if "weights" in PurePath(name).name],
        names,
    ):
        if len(likely) == 1:
            return likely[0]
    found = f"has {len(names)}" if names else "has none"
    raise TrainingError(f"ELMo needs one file ending in {endings[0]}, and {source} {found}.")
