"""Where a run keeps its state until the model is whole."""

from pathlib import Path


def workspace(out: Path) -> Path:
    """Beside the model, as the state derives from patient text and a rename must be atomic."""
    return out.with_name(f".{out.name}.training")
