"""Tells of the other versions of the open note, so that nobody disputes gold unawares."""

from collections.abc import Callable
from functools import partial

from cner_desktop.app.events import Event
from cner_desktop.app.lead.switch import Switch
from cner_desktop.app.lead.tracker import Tracker
from cner_desktop.app.notices import Answers
from cner_desktop.app.session import Session
from cner_desktop.project.names import GOLD
from cner_desktop.project.team.progress import UNTOUCHED, Progress, Stage, State, progress_of

_TOPIC = "other versions"
_FINISH = "Finish mine too"
_WITHHELD = "This note was dealt to you blind. Other versions stay hidden until you finish yours."


class OtherVersions:
    def __init__(self, session: Session, tracker: Tracker, switch: Switch) -> None:
        self._session, self._tracker, self._switch = session, tracker, switch
        self._gives_second_opinions = False
        # How the open note stands, in words, for a view of it.
        self.caption = ""
        self.changed = Event[()]()
        session.note_opened.connect(self._tell)
        tracker.changed.connect(self._tell)

    def may_finish(self) -> bool:
        """Asks first, if that would add a version which nobody expects."""
        progress = self._progress()
        if not self._is_unexpected(progress) or progress.source == GOLD:
            return True
        offers = self._offers(progress)
        answer = self._session.host.ask(
            f"This note is {progress.in_words()}.", _effect(progress), *offers, _FINISH, wary=True
        )
        if answer in offers:
            offers[answer]()
        return answer == _FINISH

    def _progress(self) -> Progress:
        review, tracker = self._session.review, self._tracker
        if review is None or not tracker.is_team:
            return UNTOUCHED
        return progress_of(self._session.project, review.note_id)

    def _is_unexpected(self, progress: Progress) -> bool:
        session = self._session
        if session.is_viewing or session.is_adjudicating or self._gives_second_opinions:
            return False
        mine = progress.parts.get(session.project.user)
        if mine and (mine.dealt or mine.awaited or mine.stage in (Stage.FINISHED, Stage.CONFLICT)):
            return False
        return progress.has_a_finished_version

    def _offers(self, progress: Progress) -> dict[str, Callable[[], object]]:
        session, switch = self._session, self._switch
        offers: dict[str, Callable[[], object]] = {}
        if session.chose_blind:
            return offers
        if progress.state is State.GOLD:
            offers["Show the gold"] = switch.show_gold
        elif len(finished := progress.at(Stage.FINISHED)) == 1:
            offers["Show that version"] = partial(switch.show_person, finished[0])
        if not session.project.read_only:
            offers["Adjudicate it"] = lambda: switch.adjudicate(session.note.note_id)
        return offers

    def _tell(self) -> None:
        session, progress = self._session, self._progress()
        view, standing = session.project.view, f"This note is {progress.in_words()}."
        answers: Answers = {}
        message, is_warning = "", False
        if view and session.review and session.review.note_id in view.withheld:
            message, answers = _WITHHELD, {"Show my work": self._show_own}
        elif view and view.person is None and progress.state in (State.DISPUTED, State.WAITING):
            message, answers = f"{standing} It has no gold yet.", self._offers(progress)
        elif self._is_unexpected(progress):
            message, is_warning = f"{standing} {_effect(progress)}", True
            answers = self._offers(progress) | {"I am giving second opinions": self._stop_telling}
        shown = session.notices.shown.get(_TOPIC)
        if not message:
            session.notices.withdraw(_TOPIC)
        elif shown is None or shown.message != message or list(shown.answers) != list(answers):
            session.notices.post(_TOPIC, message, answers, warning=is_warning)
        self.caption = standing if session.review else ""
        self.changed.emit()

    def _show_own(self) -> None:
        self._switch.show_own()
        if self._session.is_adjudicating:
            self._session.work_as(self._session.project.user)

    def _stop_telling(self) -> None:
        self._gives_second_opinions = True


def _effect(progress: Progress) -> str:
    if progress.source == GOLD:
        return "A version of your own would not change its gold."
    if progress.state is State.GOLD:
        return "That is its gold. Finishing a different version would put it in dispute."
    return "A version of your own would be one more to compare, and would settle nothing."
