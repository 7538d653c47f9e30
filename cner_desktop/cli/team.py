"""The commands of a team."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
