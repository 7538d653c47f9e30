"""Changes to the scheme. Each is a step of undo, and is previewed if it touches work."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from cner_desktop.app.events import Event
from cner_desktop.app.host.prompts import Prompts
from cner_desktop.app.scheme.drafts import AttributeDraft
from cner_desktop.app.scheme.files import choose_scheme, save_scheme
from cner_desktop.app.session import Session
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.people import handed_to
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.kinds import Topic
from cner_desktop.project.records.scheme.label_set import StoredLabel
from cner_desktop.project.scheme import labels, looks, parts
from cner_desktop.project.scheme.preview import Preview, differences, preview
from cner_desktop.project.scheme.renaming import NO_RENAMES, Renames
from cner_desktop.project.scheme.setting import add_to_scheme, carry_out, refuse_in_hand_out
from cner_desktop.project.scheme.usage import Usage, read_usage
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.schemes import Attribute, RelationType, Scheme

REPLACE, ADD = "Replace the scheme", "Only add what is new"
_LINES_SHOWN, _LONGEST_LINE, _LOSSES_LISTED = 12, 160, 4
Done = Callable[[], object]


class SchemeEditor:
    """`done` is called once a change has been made, and not if it is refused or cancelled."""

    def __init__(self, session: Session, prompts: Prompts) -> None:
        self.session, self.project, self._prompts = session, session.project, prompts
        self._earlier_edits = len(self.project.undoable)
        # None until it has been counted.
        self.usage: Usage | None = None
        self.counted = Event[()]()
        self._is_counting = self._is_outdated = self._is_closed = False
        session.changed.connect(self._follow)
        self._count()

    def close(self) -> None:
        self._is_closed = True
        self.session.changed.disconnect(self._follow)

    @property
    def may_undo(self) -> bool:
        """Only what was done here."""
        return len(self.project.undoable) > self._earlier_edits

    def remove_label(self, label: StoredLabel) -> None:
        def ask(planned: Preview) -> None:
            if self._ask(f"Remove the label {label.name}?", planned, "Remove it"):
                self._write(partial(labels.remove_label, self.project, label.id))

        scheme = self.session.scheme
        self._preview(scheme.with_only(scheme.known.labels - {label.name}), ask)

    def merge_labels(self, source_id: str, target_id: str) -> None:
        self._write(partial(labels.merge_labels, self.project, source_id, target_id))

    def key_the_commonest(self) -> None:
        self._write(partial(looks.key_the_commonest, self.project))

    def set_takes_assertions(self, label: StoredLabel, takes: bool) -> None:
        scheme = self.session.scheme
        if (old := scheme.attribute(ASSERTION)) is None:
            labels.set_label_takes(self.project, label.id, ASSERTION, takes)
            return
        others = tuple(name for name in old.labels if name != label.name)
        new = replace(old, labels=others + (label.name,) * takes)
        attributes = tuple(new if each is old else each for each in scheme.attributes)
        self._change(replace(scheme, attributes=attributes), "Change an attribute")

    def put_attribute(
        self,
        old: Attribute | None,
        draft: AttributeDraft,
        done: Done | None = None,
    ) -> None:
        new, renames = draft.finished(old)
        scheme = parts.with_attribute(self.session.scheme, old, new)
        self._change(scheme, f"{'Change' if old else 'Add'} an attribute", renames, done)

    def put_relation(
        self, old: RelationType | None, new: RelationType, done: Done | None = None
    ) -> None:
        new = replace(new, name=parts.tidied(new.name))
        scheme = parts.with_relation(self.session.scheme, old, new)
        renames = Renames(relations={old.name: new.name} if old and old.name != new.name else {})
        self._change(scheme, f"{'Change' if old else 'Add'} a relation type", renames, done)

    def remove_attribute(self, name: str) -> None:
        scheme = parts.without_attribute(self.session.scheme, name)
        self._remove(scheme, f"the attribute {name}", "Remove an attribute")

    def remove_relation(self, name: str) -> None:
        scheme = parts.without_relation(self.session.scheme, name)
        self._remove(scheme, f"the relation type {name}", "Remove a relation type")

    def save(self) -> None:
        if path := save_scheme(self._prompts, self.session.scheme, self.project.path):
            self.session.said.emit(f"The scheme is saved as {path.name}.")

    def load_file(self) -> None:
        if chosen := choose_scheme(self._prompts, self.project.path.parent):
            self.load(*chosen)

    def load(self, name: str, scheme: Scheme) -> None:
        self._preview(scheme, partial(self._offer, name))

    def _offer(self, name: str, planned: Preview) -> None:
        old, new = planned.old, planned.new
        if not (changes := differences(old, new)):
            self._prompts.tell(f"The project has the scheme {name} already.")
            return
        answers = [REPLACE] * (not (planned.lost and handed_to(self.project)))
        wider = old.widened(new.relabelled(self.session.labels.current_names()))
        # Where the new scheme holds all of the old, both answers come to much the same.
        if wider != old and (any(old.known - new.known) or planned.lost):
            answers.append(ADD)
        if not answers:
            refuse_in_hand_out(self.project, planned)
        answer = self._ask(f"Take the scheme {name}?", planned, *answers, changes=changes)
        if answer == REPLACE:
            self._write(partial(carry_out, self.project, planned))
        elif answer == ADD:
            self._write(partial(add_to_scheme, self.project, new))

    def _remove(self, scheme: Scheme, what: str, action: str) -> None:
        def ask(planned: Preview) -> None:
            refuse_in_hand_out(self.project, planned)
            if self._ask(f"Remove {what}?", planned, "Remove it"):
                self._write(partial(carry_out, self.project, planned, action))

        self._preview(scheme, ask)

    def _change(
        self, scheme: Scheme, action: str, renames: Renames = NO_RENAMES, done: Done | None = None
    ) -> None:
        def ask(planned: Preview) -> None:
            refuse_in_hand_out(self.project, planned)
            is_harmless = not (planned.lost or planned.effects)
            if is_harmless or self._ask("This touches existing work.", planned, "Make the change"):
                self._write(partial(carry_out, self.project, planned, action), done)

        self._preview(scheme, ask, renames)

    def _preview(
        self, scheme: Scheme, then: Callable[[Preview], object], renames: Renames = NO_RENAMES
    ) -> None:
        seen = self.session.scheme

        def work() -> Preview:
            if (planned := preview(self.project, scheme, renames)).old != seen:
                raise EditRefusedError("The scheme has changed meanwhile, so nothing was done.")
            return planned

        self.session.scheduler.behind_dialog("Counting what it would change…", work, then)

    def _write(self, work: Callable[[], object], done: Done | None = None) -> None:
        self.session.scheduler.behind_dialog(
            "Changing the scheme…", work, lambda _: done and done()
        )

    def _ask(
        self, question: str, planned: Preview, *answers: str, changes: Sequence[str] = ()
    ) -> str | None:
        losses = [f"It deletes {each}." for each in planned.lost]
        # What matters most comes first, as a long list is cut short.
        if len(losses) > _LOSSES_LISTED:
            lines = [f"It deletes {planned.lost_in_all}.", *planned.effects, *changes, *losses]
        else:
            lines = [*losses, *planned.effects] or ["No span, value or relation is changed."]
            lines += changes
        if count := planned.silent_notes:
            lines.append(f"What is new will be unmarked in {plural(count, 'finished note')}.")
        if ADD in answers:
            lines[:0] = ["Adding keeps all that the project has. If you replace the scheme:", ""]
        shown = [_cut_short(line) for line in lines[:_LINES_SHOWN]]
        details = "\n".join(lines) if shown != lines else ""
        if len(lines) > _LINES_SHOWN:
            shown.append(f"The details list {len(lines) - _LINES_SHOWN:,} more.")
        explanation = "\n".join([*shown, "", "Undo takes the change back."])
        wary = bool(planned.lost)
        return self._prompts.ask(question, explanation, *answers, details=details, wary=wary)

    def _follow(self, change: Change) -> None:
        self._earlier_edits = min(self._earlier_edits, len(self.project.undoable))
        if Topic.SCHEME in change or Topic.ANNOTATIONS in change:
            self._count()

    def _count(self) -> None:
        self._is_outdated = self._is_counting
        if not self._is_counting:
            self._is_counting = True
            self.session.scheduler.in_background(partial(read_usage, self.project), self._take)

    def _take(self, usage: Usage) -> None:
        self._is_counting = False
        if self._is_closed:
            return
        if self._is_outdated:
            self._count()
        self.usage = usage
        self.counted.emit()


def _cut_short(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"
