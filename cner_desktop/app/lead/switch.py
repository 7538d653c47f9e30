"""The switch between the user's own work and a read-only view of the gold or of anyone's work."""

from cner_desktop.app.lead.tracker import Tracker
from cner_desktop.app.session import ANOTHER_VIEW, Session
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.records.changes import Change
from cner_desktop.project.team.progress import State, only_leads, view_of


class Switch:
    def __init__(self, session: Session, tracker: Tracker) -> None:
        self._session, self._project, self._tracker = session, session.project, tracker
        self._has_chosen = False
        tracker.changed.connect(self._keep_up)
        session.changed.connect(self._follow)

    @property
    def others(self) -> list[str]:
        """Whose work can be looked at. An adjudicator's own version is one of those."""
        people = self._project.people() if self._tracker.is_team else []
        return [name for name in people if name != self._project.annotator]

    def show_own(self, note_id: int | None = None) -> None:
        """Here and below, with that note open, or else the one that is open now."""
        self._has_chosen = True
        self._session.look_at(None, note_id)

    def show_gold(self, note_id: int | None = None) -> None:
        self._show(None, note_id)

    def show_person(self, name: str, note_id: int | None = None) -> None:
        if name == self._project.annotator:
            self.show_own(note_id)
        else:
            self._show(name, note_id)

    def adjudicate(self, note_id: int) -> None:
        """That note first, with the others in dispute to follow."""
        session = self._session
        session.refuse_if_blind(note_id)
        notes = self._tracker.notes.items()
        disputed = (id for id, each in notes if each.state is State.DISPUTED)
        session.adjudicate(sorted({note_id, *disputed}))
        session.open_note(note_id)

    def begin(self) -> None:
        """Someone who only leads has nothing of their own to see, and starts at the gold."""
        session = self._session
        is_settled = self._has_chosen or session.is_viewing or session.is_adjudicating
        is_free = not (is_settled or session.chose_blind or session.scope)
        if is_free and self._tracker.is_team and only_leads(self._project):
            session.look_at(view_of(self._project, None, self._tracker.notes))

    def _show(self, person: str | None, note_id: int | None) -> None:
        if not self._tracker.is_team:
            raise EditRefusedError("This file holds one person's work.")
        if self._session.chose_blind:
            raise EditRefusedError(
                "Blind mode hides other people's work. The View menu turns it off."
            )
        self._session.look_at(view_of(self._project, person, self._tracker.notes), note_id)

    def _follow(self, change: Change) -> None:
        if change.everything:
            self.begin()
        if change.everything and change is not ANOTHER_VIEW:
            # At once, as a deal may have made some notes blind.
            self._renew()

    def _keep_up(self) -> None:
        if not self._tracker.is_team:
            self._session.look_at(None)
        elif not (self._tracker.is_running and self._project.view and self._project.view.gold):
            self._renew()

    def _renew(self) -> None:
        if (view := self._project.view) is not None:
            self._session.look_at(view_of(self._project, view.person, self._tracker.notes))
