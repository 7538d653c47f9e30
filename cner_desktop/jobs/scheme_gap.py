"""The labels that a model finds and a scheme lacks, which are therefore never suggested."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cner_desktop.formats.columns import listed
from cner_model import Scheme

if TYPE_CHECKING:
    from cner_model.description import Description


@dataclass(frozen=True)
class SchemeGap:
    missing: tuple[str, ...]
    # Whether the scheme has none of the model's labels.
    is_total: bool

    def message(self, where: str) -> str:
        """`where` says how labels are added, such as "in Edit ▸ Scheme"."""
        names = listed(self.missing)
        if self.is_total:
            return (
                f"The model can suggest nothing, as the scheme has none of its labels ({names}). "
                f"Fine-tune it once a few notes are finished, or add those labels {where}."
            )
        return (
            f"Labels of the model that are not in the scheme are not suggested: {names}. "
            f"If you want them, add them {where}."
        )


def scheme_gap(
    model: "Description", scheme: Scheme, renamed: Mapping[str, str] | None = None
) -> SchemeGap | None:
    """Labels that the model suggests only when they are asked for are not missed."""
    usual, learnt = (
        each.relabelled(renamed or {}).label_names for each in (model.default_scheme, model.scheme)
    )
    held = scheme.known.labels
    missing = tuple(name for name in usual if name not in held)
    return SchemeGap(missing, held.isdisjoint(learnt)) if missing else None
