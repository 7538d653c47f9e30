"""One question for the lead, with the choices that settle it."""

from collections.abc import Callable
from dataclasses import dataclass

ACTION = "Settle a conflict"


@dataclass(frozen=True)
class Conflict:
    question: str
    # What settles it, by the words for each choice.
    choices: dict[str, Callable[[], None]]
    # What a proposal would do.
    effect: str = ""
