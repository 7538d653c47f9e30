"""Habits of casing, spacing and odd characters, which both notes of a pair share."""

import re
from collections.abc import Callable
from random import Random

_MARK_OPENING = re.compile(r"(\{\S+ )")
# A second capital shows a name with a casing of its own, such as eGFR.
_CAPITAL = re.compile(
    r"((?:^|\^|(?<!\.[a-z])(?<!vs)\. )\^*(?:\{[A-Z] )?)([a-z])(?![A-Z])", re.MULTILINE
)
_HABITS: list[tuple[float, Callable[[str], str]]] = [
    (0.06, str.upper),
    (0.06, str.lower),
    (0.05, lambda text: re.sub(r"(?<!\d)([.,;]) ", r"\1", text)),
    (0.03, lambda text: text.replace(": ", ":")),
    (0.02, lambda text: re.sub(r"(?<=[a-z:]) ", "\N{NO-BREAK SPACE}", text)),
    (0.04, lambda text: text.replace(". ", ".  ").replace(": ", ":  ")),
    (0.25, lambda text: text.replace("'", "’")),
    (0.10, lambda text: text.replace(" - ", " – ")),
    (0.03, lambda text: text.replace(" - ", "—")),
    (0.03, lambda text: text.replace("\n", " \n")),
    (0.15, lambda text: text.replace(".\n", "\n")),
]
_CAPITALS_SHARE = 0.85
_LAST_STOP_SHARE = 0.75


class Typist:
    def __init__(self, random: Random) -> None:
        self._capitals = random.random() < _CAPITALS_SHARE
        self._last_stop = random.random() < _LAST_STOP_SHARE
        self._habits = [habit for share, habit in _HABITS if random.random() < share]

    def __call__(self, marked: str) -> str:
        if self._capitals:
            marked = _CAPITAL.sub(lambda found: found[1] + found[2].upper(), marked)
        marked = marked.replace("^", "")
        for habit in self._habits:
            pieces = _MARK_OPENING.split(marked)
            pieces[::2] = map(habit, pieces[::2])
            marked = "".join(pieces)
        return marked if self._last_stop else marked.removesuffix(".")
