"""The project's labelling guide, and changes to it that are not saved yet."""

from cner_desktop.app.events import Event
from cner_desktop.app.session import Session
from cner_desktop.project.scheme.guide import read_guide, write_guide


class Guide:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.draft: str | None = None
        # The draft has been saved or discarded.
        self.settled = Event[()]()
        # The standard guide follows the scheme.
        self.outdated = session.scheme_changed

    @property
    def text(self) -> str:
        return read_guide(self._session.project)

    @property
    def may_edit(self) -> bool:
        return not self._session.project.read_only

    def save(self) -> None:
        if self.draft is not None:
            write_guide(self._session.project, self.draft)
        self._settle()

    def may_discard(self) -> bool:
        """Asks first, if there is a draft."""
        if self.draft is None:
            return True
        if self._session.host.ask("Your changes to the guide are not saved.", "", "Discard them"):
            self._settle()
        return self.draft is None

    def _settle(self) -> None:
        self.draft = None
        self.settled.emit()
