"""Turns of phrase that messages share."""

import itertools
from collections.abc import Iterator


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def numbered(name: str, ending: str) -> Iterator[str]:
    """The name, and then the name with `ending`, such as " ({})", for 2, 3 and so on."""
    yield name
    yield from (name + ending.format(number) for number in itertools.count(2))
