"""A small study whose files have come back, with a note in every state."""

from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review.notes import note_named
from cner_desktop.project.team.handing_out import hand_out
from tests.notes import note
from tests.project.helpers import add, finish_with, label_id, review

_NAMES = ("agreed", "alone", "differs", "waits", "begun", "dealt", "spare")
_HANDS = {"ben": _NAMES[:5], "cy": ("agreed", "differs", "waits", "dealt")}


def returned_study(folder):
    """The lead's project, and ben's and cy's files, which are not merged yet."""
    lead = Project.create(folder / "study.cner", "ana")
    # With a suggestion each, so that no model is started.
    add(lead, *(note(name, "Fever, so gave aspirin. [Rash|problem].") for name in _NAMES))
    hands = {who: [note_named(lead, name) for name in names] for who, names in _HANDS.items()}
    files = [each.path for each in hand_out(lead, hands, folder / "out", blind=True)]
    with Project.open(files[0], "ben") as ben:
        for name in ("agreed", "alone", "waits"):
            finish_with(ben, name, Fever="problem")
        finish_with(ben, "differs", aspirin="treatment")
        corrections.set_flag(review(ben, "alone"), True)
        corrections.mark(review(ben, "begun"), 0, 5, label_id(ben, "problem"))
    with Project.open(files[1], "cy") as cy:
        finish_with(cy, "agreed", Fever="problem")
        finish_with(cy, "differs", aspirin="test")
        corrections.set_flag(review(cy, "differs"), True)
    return lead, files
