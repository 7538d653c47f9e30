"""Joins two sets of changes to one value."""

from difflib import SequenceMatcher
from typing import Any


def changed(held: Any, first: Any, wished: Any) -> Any:
    """What is `held`, with only the changes that led from `first` to `wished`."""
    if wished == first:
        return held
    if isinstance(held or wished, dict):
        held, first, wished = held or {}, first or {}, wished or {}
        merged = {k: changed(held.get(k), first.get(k), wished.get(k)) for k in held | wished}
        return {key: value for key, value in merged.items() if value is not None}
    if isinstance(held or wished, list):
        held, first, wished = held or [], first or [], wished or []
        added = [each for each in wished if each not in first and each not in held]
        return [each for each in held if each in wished or each not in first] + added
    return wished


def changed_text(held: str, first: str, wished: str) -> str:
    """Line by line. Where both changed a line, both wordings stay, the held one first."""
    base = first.split("\n")
    edits = dict.fromkeys([*_edits(base, held.split("\n")), *_edits(base, wished.split("\n"))])
    lines, done = list[str](), 0
    for start, end, new in sorted(edits, key=lambda edit: edit[0]):
        lines += [*base[done:start], *new]
        done = max(done, end)
    return "\n".join([*lines, *base[done:]])


def shared_lines(one: str, other: str) -> str:
    lines = one.split("\n")
    blocks = SequenceMatcher(None, lines, other.split("\n")).get_matching_blocks()
    return "\n".join(line for at, _, size in blocks for line in lines[at : at + size])


def _edits(old: list[str], new: list[str]) -> list[tuple[int, int, tuple[str, ...]]]:
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(start, end, tuple(new[a:b])) for kind, start, end, a, b in steps if kind != "equal"]
