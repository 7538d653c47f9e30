from PySide6.QtWidgets import QApplication

from cner_desktop.project.scheme.guide import read_guide
from cner_model import Document, Entity
from tests.project.helpers import add, marked
from tests.ui.driver import click_button, named, pick, rows_in, tick_only

TEXT = "No <b>fever</b> or chest pain"
FEVER, PAIN = Entity(6, 11, "problem", {"assertion": "present"}), Entity(19, 29, "problem")


def differing(reviewing, names="a"):
    user = reviewing(*(Document(name, TEXT, (FEVER, PAIN)) for name in names))
    theirs = FEVER.with_attribute("assertion", "absent"), PAIN.moved(25, 29)
    add(user.project, *(Document(name, TEXT, theirs) for name in names), annotator="b&n")
    return user


def adjudicate(user):
    user.choose("adjudicate")
    user.wait_for(lambda: user.is_adjudicating)
    user.focus_text()


def test_each_persons_answer_is_one_key_or_one_click(reviewing):
    user = differing(reviewing)
    adjudicate(user)
    assert user.sees("What is the assertion of “fever”?")
    assert user.sees("2 disputes left")
    user.press("V", "Alt+2")
    assert (user.assertions()[0], user.selected) == ("absent", "chest pain")
    line = named(user.window, "What b&n marked").accessibleDescription()
    assert line == "No <b>fever</b> or chest [pain]"
    click_button(named(user.window, "Take b&n's answer").parentWidget(), "Take")
    assert (user.spans(confirmed=True)[1], user.view.hasFocus()) == (("pain", "problem"), True)
    user.press("Ctrl+Z", "F6")
    assert QApplication.focusWidget() is named(user.window, "Take ana's answer")
    user.press("Space", "Ctrl+Return")
    assert marked(user.project) == {"a": {"fever": "problem", "chest pain": "problem"}}
    click_button(user.window, "Stop adjudicating")
    assert (user.assertions()[0], user.sees("disputes left")) == ("present", False)


def test_a_ruling_is_previewed_and_goes_into_the_guide(reviewing):
    user = differing(reviewing, "ab")
    adjudicate(user)

    def rule(dialog):
        assert len(rows_in(dialog, "Like disputes")) == 2
        pick(dialog, "Answer", "problem “pain”")
        tick_only(dialog, "Add to")
        click_button(dialog, "Decide 2 disputes")

    user.will_answer(rule)
    user.press("Alt+Down", "Alt+0")
    user.wait_for(lambda: "Decided 2 disputes in 2 notes" in user.remark)
    assert read_guide(user.project).endswith("- In “chest pain”, mark “pain” as problem.\n")
    assert (user.spans()[1:], user.selected) == ([("pain", "problem")], "fever")


def test_a_cell_of_the_confusion_table_leads_to_its_note(reviewing):
    user = differing(reviewing, "ab")
    user.choose("agreement")
    shown = user.dialog("Agreement")
    assert rows_in(shown, "Summary")[0] == ("Spans", "exact F1", "0.500", "–", "2", "4", "2")
    named(shown, "Agreement").setCurrentIndex(1)
    named(shown, "Examples").setCurrentRow(1)
    click_button(shown, "Open in its note")
    assert (user.is_adjudicating, user.note.name, user.selected) == (True, "b", "chest pain")
