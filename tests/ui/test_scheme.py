"""The scheme editor, the label bar and the label finder, through real widgets."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from cner_model import Document, Entity
from cner_model.annotations.schemes import RelationType
from tests.notes import note
from tests.ui.driver import click_button, named, pick, rows_in, select_row

NAMES = [f"{letter} kind" for letter in "zyxwvutsrqponmlkjihg"]
MANY = Document(
    "n", "Rash " + "x " * 20, tuple(Entity(5 + 2 * n, 6 + 2 * n, e) for n, e in enumerate(NAMES))
)


def tick(dialog, name, option):
    (item,) = named(dialog, name).findItems(option, Qt.MatchFlag.MatchExactly)
    item.setCheckState(Qt.CheckState.Checked)


def test_an_attribute_and_a_relation_type_are_built_in_the_editor(reviewing):
    user = reviewing(note("n", "[Rash|problem]", score=None))

    def edit(dialog):
        for tab, listed, rows in ((1, "Attributes", 2), (2, "Relation types", 1)):
            named(dialog, "Parts of the scheme").setCurrentIndex(tab)
            click_button(dialog, "New")
            assert len(rows_in(dialog, listed)) == rows
        dialog.accept()

    def attribute(form):
        named(form, "Name").setText("side")
        click_button(form, "Add a value")
        fields = [e for e in form.findChildren(QLineEdit) if e.accessibleName() == "Value"]
        fields[0].setText("left")
        fields[2].setText("rihgt")
        pick(form, "Default", "rihgt")
        fields[2].setText("right")
        tick(form, "Labels that take it", "test")
        click_button(form, "Save")

    def relation(form):
        named(form, "Name").setText("shows")
        tick(form, "From these labels", "test")
        tick(form, "To these labels", "problem")
        click_button(form, "Save")

    user.will_answer(edit, attribute, relation)
    user.press("Ctrl+L")
    scheme = user.project.scheme()
    (side,) = scheme.attributes_of("test")
    assert (side.name, side.values, side.default) == ("side", ("left", "right"), "right")
    assert scheme.relations == (RelationType("shows", ("test",), ("problem",)),)


def test_a_label_is_found_by_typing_and_its_letters_run_no_command(reviewing):
    user = reviewing(MANY)

    def press(*keys):
        """Through the window, so that they meet its shortcuts before the popup's field."""
        for key in keys:
            QTest.keyClick(user.window.windowHandle(), *user.chord(key))

    user.select_words(0, 4)
    press("/", "X", "Space", "K", "Return")
    assert (user.spans()[0], len(user.spans())) == (("Rash", "x kind"), 21)
    press("/")
    assert rows_in(QApplication.activePopupWidget(), "Labels found")[0][0] == "x kind"
    press("Down", "Return")
    assert user.spans()[0] == ("Rash", "g kind")
    press("/", "Q", "Q", "Return", "Escape", "1")
    assert (QApplication.activePopupWidget(), user.spans()[0]) == (None, ("Rash", "z kind"))


def test_the_bar_sorts_many_labels_and_leaves_out_a_hidden_one(reviewing):
    user = reviewing(MANY)

    def hide(dialog):
        select_row(dialog, "Labels", 3)
        click_button(dialog, "Hidden")
        dialog.accept()

    user.will_answer(hide)
    user.press("Ctrl+L")
    *buttons, more = user.label_bar.buttons
    assert [each.text() for each in buttons] == ["y kind  2", "x kind  3", "w kind  4"]
    groups = [each.menu() for each in more.menu().actions() if each.menu()]
    listed = [each.text().partition("\t")[0] for menu in groups for each in menu.actions()]
    assert listed == sorted([*NAMES[1:], "problem", "test", "treatment"])
    assert ("x", "z kind") in user.spans()


def test_the_first_screen_makes_a_project_with_the_chosen_scheme(user, tmp_path):
    pick(user.window, "A new project's scheme", "new-chart-review")
    user.will_answer(tmp_path / "charts.cner")
    click_button(user.window, "New project")
    assert "dose" in user.project.scheme().label_names


def test_the_floating_bar_keeps_its_menu_in_view_beside_long_names(reviewing):
    spans = tuple(each._replace(label=f"{each.label} of a long name") for each in MANY.entities)
    user = reviewing(Document("n", MANY.text, spans))
    user.drag_over((0, 4))
    picker = user.label_picker
    assert picker.buttons[-1].isVisible()
    assert picker.geometry().right() <= user.view.viewport().width()
    assert picker.width() == picker.sizeHint().width()
