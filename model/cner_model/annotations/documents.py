"""A note as it passes between files, projects and models."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from cner_model.annotations.entities import Span

_Kind = TypeVar("_Kind", bound="Document")


@dataclass(frozen=True, slots=True)
class MadeId:
    """Where a note came from that has no id of its own.

    The id made for it depends on what else was read, so another reading may have made another.
    """

    # The file's folders, then its name less the suffix.
    parts: tuple[str, ...]
    suffix: str
    # Whether the id ends in the note's number among the file's notes.
    numbered: bool = False
    # Whether we wrote the file, so that it may be a copy of a note that another file gives.
    is_export: bool = False

    def stems(self) -> list[str]:
        """All that the file may have been called in an id, shortest first."""
        paths = ("/".join(self.parts[-depth:]) for depth in range(1, len(self.parts) + 1))
        return [path + suffix for path in paths for suffix in ("", self.suffix)]


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    # None means unlabelled; an empty tuple means labelled, with no concepts.
    spans: tuple[Span, ...] | None = None
    # None where the source does not say.
    finished: bool | None = None
    annotator: str | None = None
    patient: str | None = None
    meta: Mapping[str, str] = field(default_factory=dict)
    # The text came as i2b2 has it, a sentence a line, and must go back out unchanged.
    tokenised: bool = False
    # The labels that the annotator could choose from. None means those of its corpus.
    known_labels: frozenset[str] | None = None
    # Some of its file's spans were refused, so that nothing may make it a finished note.
    incomplete: bool = False
    made_id: MadeId | None = field(default=None, compare=False)

    @property
    def is_finished(self) -> bool:
        """Whether the spans are a person's complete work, and not a model's or a draft."""
        if self.finished is not None:
            return self.finished
        return self.spans is not None and all(span.score is None for span in self.spans)

    def as_a(self, kind: type[_Kind], **changes: Any) -> _Kind:
        """As one of the subclasses, which hold more."""
        return kind(**{each.name: getattr(self, each.name) for each in fields(Document)} | changes)

    def judged(self, predicted: Iterable[Span]) -> list[Span]:
        """The predicted spans that this note can judge: those whose label its annotator had."""
        known = self.known_labels
        return [span for span in predicted if known is None or span.label in known]
