"""A report on an unexpected error that is safe to send to anyone."""

import platform
import traceback
from importlib import metadata
from pathlib import Path


def version() -> str:
    return metadata.version("cner-desktop")


def error_report(error: BaseException) -> str:
    """Kinds of error and places in the code. No messages: they may quote a note."""
    lines = [f"CNER Desktop {version()}, Python {platform.python_version()}, {platform.platform()}"]
    seen: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in seen:
        seen.append(link)
        lines.append(f"{type(link).__module__}.{type(link).__qualname__}")
        for frame in traceback.extract_tb(link.__traceback__):
            place = "/".join(Path(frame.filename).parts[-3:])
            lines.append(f"  {place}:{frame.lineno} in {frame.name}")
        link = link.__cause__ or link.__context__
    return "\n".join(lines)
