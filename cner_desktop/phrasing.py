"""Turns of phrase that messages share."""

import itertools
from collections.abc import Iterator
from datetime import datetime


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def numbered(name: str, ending: str) -> Iterator[str]:
    """The name, and then the name with `ending`, such as " ({})", for 2, 3 and so on."""
    yield name
    yield from (name + ending.format(number) for number in itertools.count(2))


def local_time(moment: datetime | str) -> str:
    """Of a moment, or one as the project stores it."""
    parsed = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return parsed.astimezone().strftime("%Y-%m-%d %H:%M")
