"""Asks for a scheme file to read or to write."""

from pathlib import Path

from cner_desktop.app.host.prompts import Prompts
from cner_desktop.formats.io.staging import written_whole
from cner_desktop.project.errors import EditRefusedError
from cner_model.annotations.scheme_files import as_toml, load_scheme
from cner_model.annotations.schemes import Scheme

BUILT_IN_TITLES = {
    "concepts": "Concepts: problems, tests and treatments",
    "i2b2": "i2b2: concepts and eight relations",
    "chart-review": "Chart review: concepts, drug use, doses and values",
}
_SUFFIX = ".toml"
_KINDS = f"Scheme files (*{_SUFFIX})"


def choose_scheme(prompts: Prompts, start: Path) -> tuple[str, Scheme] | None:
    """With its file's name."""
    if (path := prompts.choose_file("Choose a scheme file", start, _KINDS)) is None:
        return None
    if path.suffix.lower() in (".cner", ".conf"):
        raise EditRefusedError(
            f"{path.name} is not a scheme file. A project's scheme is saved as one in "
            "Edit ▸ Scheme, and brat's is read when its folder is imported."
        )
    return path.name, load_scheme(path)


def save_scheme(prompts: Prompts, scheme: Scheme, project: Path) -> Path | None:
    if not scheme.labels:
        raise EditRefusedError("Add a label first.")
    path = prompts.choose_target("Save the scheme", project.with_suffix(_SUFFIX), _KINDS)
    if path is None:
        return None
    if path.suffix.lower() != _SUFFIX:
        path = path.with_name(path.name + _SUFFIX)
    if path.exists() and not prompts.ask(f"{path.name} exists.", "", "Replace it", wary=True):
        return None
    with written_whole(path) as staged:
        staged.write_text(as_toml(scheme), encoding="utf-8")
    return path
