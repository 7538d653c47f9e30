"""A quick question, which one key answers."""

from collections.abc import Callable
from string import ascii_uppercase, digits
from typing import NamedTuple


class Choice(NamedTuple):
    title: str
    run: Callable[[], object]
    # One character. Empty once they have run out.
    key: str = ""
    is_current: bool = False


# Under their headings.
Choices = dict[str, list[Choice]]


def with_keys(groups: Choices) -> Choices:
    """Each keeps the key that it asks for, or gets a letter of its title, or any that is left."""
    listed = [choice for group in groups.values() for choice in group]
    free = dict.fromkeys(digits[1:] + digits[0] + ascii_uppercase)
    keys = [""] * len(listed)
    wishes: list[Callable[[Choice], str]] = [
        lambda choice: choice.key if len(choice.key) == 1 else "",
        lambda choice: choice.title[:1],
        lambda choice: choice.title,
        lambda choice: "".join(free),
    ]
    for wish in wishes:
        for number, choice in enumerate(listed):
            if not keys[number]:
                keys[number] = next((key for key in wish(choice).upper() if key in free), "")
                free.pop(keys[number], None)
    given = iter(keys)
    return {
        heading: [choice._replace(key=next(given)) for choice in group]
        for heading, group in groups.items()
    }
