"""Names in formats whose fields are parted by spaces."""

import re

from cner_desktop.formats.io.report import Report

_SPACE = re.compile(r"\s")


def without_spaces(label: str, report: Report) -> str:
    """An import into the project undoes it."""
    report.notice("Spans whose label has _ for its spaces", label, count=" " in label)
    return underscored(label)


def underscored(name: str) -> str:
    return _SPACE.sub("_", name)
