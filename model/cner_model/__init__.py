"""The clinical concept tagger, as a library. Importing it loads no torch."""

import os
from typing import TYPE_CHECKING, Any

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Code, Entity, Relation, Span
from cner_model.annotations.schemes import Scheme
from cner_model.errors import CnerError

if TYPE_CHECKING:
    from cner_model.tagger import Tagger

__all__ = ["CnerError", "Code", "Document", "Entity", "Relation", "Scheme", "Span", "Tagger"]

# ONNX Runtime starts an uploader of usage data as it loads, and only this switch prevents it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> Any:
    # The window and the formats need spans, but not the time that numpy and tokenizers take.
    if name == "Tagger":
        from cner_model.tagger import Tagger

        return Tagger
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
