"""The commands for rerunning the papers."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
