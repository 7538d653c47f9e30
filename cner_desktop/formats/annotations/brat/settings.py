"""brat's .conf files, which are kept with each note that they speak for."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePath

from cner_desktop.formats.annotations.brat.conf_reading import Conf, conf_in, named_roles
from cner_desktop.formats.annotations.brat.conf_syntax import FILE_NAME, FREE_TEXT, ConfFile
from cner_desktop.formats.annotations.brat.lines import Roles
from cner_desktop.formats.annotations.brat.standoff import KEPT_AS
from cner_desktop.formats.annotations.common.kept import packed, unpacked
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source

FILE_NAMES = (FILE_NAME, "visual.conf", "tools.conf", "kb_shortcuts.conf")


def key_of(file_name: str) -> str:
    """In `Document.kept`."""
    return f"{KEPT_AS}/{file_name}"


class Settings:
    """Of the files of one name, the nearest above a note speaks for it."""

    def __init__(self) -> None:
        self._confs: dict[PurePath, Conf] = {}
        self._kept: dict[PurePath, dict[str, str]] = defaultdict(dict)

    def add(self, source: Source, report: Report) -> None:
        folder, name = source.path.parent, source.path.name
        # Even one that is refused hides those above it.
        self._kept[folder][key_of(name)] = ""
        if name == FILE_NAME:
            self._confs[folder] = Conf()
        text = source.text()
        if name == FILE_NAME:
            file = ConfFile(text)
            for number in file.not_understood:
                report.notice(f"Lines of {name} not understood", f"{source}, line {number}")
            self._confs[folder], text = conf_in(file), _without_free_values(file)
        self._kept[folder][key_of(name)] = text and packed(text)

    def conf_for(self, path: PurePath) -> Conf:
        return next((self._confs[each] for each in path.parents if each in self._confs), Conf())

    def kept_for(self, path: PurePath) -> dict[str, str]:
        above = (self._kept.get(folder, {}) for folder in reversed(path.parents))
        return {key: content for kept in above for key, content in kept.items()}


def _without_free_values(file: ConfFile) -> str:
    """Our export lists free text for brat's sake. It is the notes', and must go when they do."""
    free = set(file.listed(FREE_TEXT))
    bare = (
        each._replace(arguments={k: v for k, v in each.arguments.items() if k != "Value"})
        for each in file.sections["attributes"]
        if each.name in free
    )
    return file.revised(bare, {})


def kept_roles(kept: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """By relation type: the roles that a new line must have, where they are not the usual ones."""
    return {each[0]: each[1:] for each in reversed(_roles_in(kept.get(key_of(FILE_NAME), "")))}


@lru_cache(maxsize=20)
def _roles_in(packed_conf: str) -> tuple[Roles, ...]:
    try:
        return named_roles(ConfFile(unpacked(packed_conf)))
    except FormatError:
        # The export names it once, when it comes to write the file.
        return ()
