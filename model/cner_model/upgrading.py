"""Reads a model folder of format 1 as one of format 2. The folder itself is never changed.

Format 1 lists labels in place of a scheme. It has one assertion head, even where no label takes an
assertion. Its graph needs no upgrade, as outputs are taken by position.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from cner_model.annotations.built_in import assertion_on
from cner_model.annotations.schemes import Label, Scheme

_Weights = TypeVar("_Weights")
_ASSERTION_HEAD = "assertion_head."


def upgraded_description(written: dict[str, Any]) -> dict[str, Any]:
    asserted = written.get("asserted_labels")
    labels = tuple(map(Label, written["labels"]))
    scheme = Scheme(labels, (assertion_on(asserted),) if asserted else ())
    return written | {"format": 2, "scheme": msgspec.to_builtins(scheme)}


def upgraded_weights(weights: Mapping[str, _Weights], scheme: Scheme) -> dict[str, _Weights]:
    """Those of format 2 come back as they are."""
    return {
        name.replace(_ASSERTION_HEAD, "attribute_heads.0."): each
        for name, each in weights.items()
        if scheme.attributes or not name.startswith(_ASSERTION_HEAD)
    }
