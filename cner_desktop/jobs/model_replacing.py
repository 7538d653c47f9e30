"""Puts a new model in the place of an old one, so that at every moment one of them is whole."""

import re
import shutil
from pathlib import Path

from cner_desktop.formats import Report
from cner_desktop.formats.io.kept_files import move_aside
from cner_desktop.formats.io.sources import KEPT_FOLDER
from cner_desktop.phrasing import numbered
from cner_model import CnerError

_MODEL_FILE = re.compile(
    r"(model|encoder|tokenizer|words|elmo)\.json|network\.int8\.onnx|weights-\d+\.safetensors"
)
_MEMBER = re.compile(r"member-\d+")


def replace_model(new: Path, out: Path, report: Report) -> None:
    """Whatever else the user had put in the old model's folder is kept in the new one."""
    names = numbered(f"{out.name}-old", "-{}")
    old = next(path for name in names if not (path := out.with_name(name)).exists())
    try:
        out.rename(old)
        new.rename(out)
    except OSError as error:
        raise CnerError(
            f"{out} cannot be replaced: {error.strerror}. It is as it was, and the new model is "
            f"in {new}."
        ) from error
    finally:
        if not out.exists():
            old.rename(out)
    for kept in old.glob(f"{KEPT_FOLDER}*"):
        kept.rename(out / kept.name)
    move_aside([path for path in old.iterdir() if not _is_ours(path)], out, report)
    shutil.rmtree(old)


def _is_ours(path: Path) -> bool:
    if path.is_dir():
        return bool(_MEMBER.fullmatch(path.name)) and all(map(_is_ours, path.iterdir()))
    return bool(_MODEL_FILE.fullmatch(path.name))
