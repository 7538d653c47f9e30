"""One user's settings on this computer. They hold no note text."""

import getpass
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from cner_desktop.formats.io.staging import written_whole

APP_NAME = "cner-desktop"
_RECENT_KEPT = 8
Theme = Literal["system", "light", "dark"]


class Preferences(msgspec.Struct, kw_only=True):
    # None until the user has been asked.
    name: str | None = None
    recent: list[str] = []
    theme: Theme = "system"
    text_points: int = 12
    # Suggestions scored below this stand out as doubtful.
    doubtful_below: float = 0.7
    window: str = ""

    @classmethod
    def load(cls) -> "Preferences":
        """Lost or damaged settings must never keep a user from their work."""
        try:
            return msgspec.json.decode(preferences_file().read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return cls()

    def save(self) -> None:
        path = preferences_file()
        with suppress(OSError, UnicodeError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with written_whole(path) as staged:
                staged.write_bytes(msgspec.json.format(msgspec.json.encode(self)))

    @property
    def user(self) -> str:
        """The name that the commands and the window share: by default, the login name."""
        if self.name:
            return self.name
        try:
            return getpass.getuser()
        except (OSError, KeyError):
            return "annotator"

    def note_opened(self, project: Path) -> None:
        opened = str(project.resolve())
        self.recent = list(dict.fromkeys([opened, *self.recent]))[:_RECENT_KEPT]
        self.save()


def preferences_file() -> Path:
    return platformdirs.user_config_path(APP_NAME, appauthor=False) / "settings.json"


def data_folder() -> Path:
    return platformdirs.user_data_path(APP_NAME, appauthor=False)
