"""Work that is on show only to be read: one person's, or the gold."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class View:
    # None for the gold.
    person: str | None
    # For the gold: by annotator, the notes whose gold their rows stand for, as a JSON array.
    gold: Mapping[str, str] = field(default_factory=dict)
    # Notes that the user has yet to finish blind, on which nobody else's marks may show.
    withheld: frozenset[int] = frozenset()

    @property
    def title(self) -> str:
        return "the gold" if self.person is None else f"{self.person}'s work"

    @property
    def refusal(self) -> str:
        return f"You are looking at {self.title}, which is read-only. To edit, show your own work."
