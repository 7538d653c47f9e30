"""The inbox, updates and the queue for a new label, as the window drives them."""

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.review.label_queue import LabelQueue
from cner_desktop.app.team import updates
from cner_desktop.app.team.inbox import InboxList
from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.project import Project
from cner_desktop.project.review.comments import add_comment
from cner_desktop.project.review.label_queue import label_queues
from cner_desktop.project.scheme import labels
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.updates.writing import write_updates
from tests.notes import note
from tests.project.helpers import add, finish_with, label_id, marked


def test_the_lead_answers_from_the_inbox_and_the_reply_reaches_ben(user, tmp_path):
    lead = Project.create(tmp_path / "lead.cner", "ana")
    add(lead, note("a", "[Rash|problem] and mole"))
    (handout,) = hand_out(lead, {"ben": [1]}, tmp_path / "out")
    with Project.open(handout.path, "ben") as ben:
        finish_with(ben, "a", Rash="problem")
        add_comment(ben, 1, "Is a mole a problem?")
        labels.add_label(ben, "lesion")
    user.app.work_on(lead)
    user.will_answer([handout.path], "Open the inbox")
    user.do("take-back")
    user.wait()
    assert user.screens[-1] is Screen.INBOX
    user.workspace.switch.show_own()
    assert user.workspace.comments.listed == []

    inbox = InboxList(user.workspace)
    user.session.changed.connect(inbox.follow)
    user.wait()
    assert [item.kind for item in inbox.items] == ["Proposal", "Comment"]
    inbox.decide(take=True)
    inbox.undo()
    user.wait()
    assert lead.labels().named("lesion") is None
    inbox.decide(take=False)
    user.wait()
    inbox.open_note("No, a finding.")
    user.workspace.comments.keep_draft()
    assert [each.byline for each in user.workspace.comments.listed] == ["ben", "ana to ben"]
    labels.add_label(lead, "finding")
    (update,) = write_updates(lead, ["ben"], tmp_path / "out")

    user.app.open_project(handout.path)
    user.will_answer(update.path, "Read the replies")
    updates.choose_update(user.session)
    user.wait()
    assert user.workspace.comments.listed[-1].text == "No, a finding."
    assert 'You finished 1 note without the labels "lesion" and "finding".' in user.notices


def test_a_queue_finishes_notes_under_its_label_alone(reviewing):
    user = reviewing(*(note(name, "[Rash|problem] and 5 mg") for name in "abc"))
    project = user.session.project
    for name in "ab":
        finish_with(project, name, Rash="problem")
    dose, route = (labels.add_label(project, name).id for name in ("dose", "route"))

    def finished_under():
        notes = export_documents(project, Report())
        return {each.id: sorted(each.known.labels & {"dose", "route"}) for each in notes}

    LabelQueue(user.session, user.workspace.notes, dose).begin()
    assert user.listed_notes() == ["a", "b"]
    user.select("5 mg")
    user.workspace.reviewer.apply_label(label_id(project, "dose"))
    # Half done, it is not gold, and it keeps its place if the queue is left.
    assert (finished_under(), label_queues(project)[dose]) == ({"b": []}, [1, 2])
    user.select("and")
    user.workspace.reviewer.apply_label(route)
    user.will_answer("Go back")
    user.do("finish", "undo", "finish")
    assert (user.session.note.name, user.listed_notes()) == ("b", ["b"])
    user.do("undo")
    assert user.listed_notes() == ["a", "b"]
    user.do("finish", "finish")
    assert finished_under() == {"a": ["dose"], "b": ["dose"]}
    assert marked(project)["a"] == {"Rash": "problem", "5 mg": "dose"}
    assert (user.listed_notes(), label_queues(project)) == (["a", "b", "c"], {route: [1, 2]})
