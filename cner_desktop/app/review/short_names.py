"""Shorter names for labels, where a tag has no room. None could stand for two labels."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
# In characters. A name or a word that is no longer is left whole.
_SHORT = 4


@lru_cache(maxsize=4)
def short_names(names: tuple[str, ...]) -> Mapping[str, tuple[str, ...]]:
    """For each, its forms from the whole to the shortest, as "Lab_value", "Lab valu." and "LV".

    One word is never cut to its first letters, which may spell another: "prob" reads as "probably".
    """
    clipped = {name: _clipped(name) for name in names}
    uses = Counter(each.casefold() for each in (*names, *clipped.values()))
    codes = _codes(names)
    forms = {}
    for name in names:
        is_of_use = uses[clipped[name].casefold()] == 1 and len(clipped[name]) < len(name) - 1
        forms[name] = tuple(dict.fromkeys([name, *[clipped[name]] * is_of_use, codes[name]]))
    return forms


def _clipped(name: str) -> str:
    words = _WORD.findall(name)
    if len(words) < 2:
        return name
    return " ".join(word if len(word) <= _SHORT + 1 else f"{word[:_SHORT]}." for word in words)


def _codes(names: tuple[str, ...]) -> dict[str, str]:
    """Labels that want one code all go without it, and try their next letter."""
    codes, spoken_for = {name: name for name in names}, {name.casefold() for name in names}
    waiting = {name: _WORD.findall(name) for name in names if len(name) > _SHORT}
    beginnings = Counter(name[:2].casefold() for name in names)
    turn = 0
    while waiting:
        wanted = {name: code for name, words in waiting.items() if (code := _code(words, turn))}
        uses = Counter(code.casefold() for code in wanted.values())
        for name, code in wanted.items():
            folded = code.casefold()
            begins_another = code[1:].islower() and beginnings[folded] > (
                name[:2].casefold() == folded
            )
            if uses[folded] == 1 and folded not in spoken_for and not begins_another:
                codes[name] = code
        waiting = {name: waiting[name] for name in wanted if codes[name] == name != wanted[name]}
        spoken_for |= uses.keys()
        turn += 1
    return codes


def _code(words: list[str], turn: int) -> str | None:
    """Its initials, with one more letter of its first word where those are too few."""
    if not words:
        return None
    first, *others = words
    place = turn if others else turn + 1
    if place >= len(first):
        return None
    initials = "".join(word if word.isdigit() else word[0].upper() for word in others)
    return first[0].upper() + first[place].lower() * (place > 0) + initials
