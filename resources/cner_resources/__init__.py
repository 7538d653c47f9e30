"""The files that ship with CNER Desktop."""

from pathlib import Path

_HERE = Path(__file__).parent


def bundled_model() -> Path:
    return _HERE / "model"


def fictional_notes() -> list[Path]:
    """Files of invented, model-written and model-labelled notes, in `jsonl`."""
    return sorted((_HERE / "notes").glob("fictional-*.jsonl"))


def is_validation_note(position: int) -> bool:
    """Whether the note at this place in its training file is kept out of all training."""
    return position % 20 == 19


def labelling_guide() -> str:
    return (_HERE / "guide.md").read_text(encoding="utf-8")


def icon() -> Path:
    return _HERE / "icon.svg"
