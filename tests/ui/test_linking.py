"""Arcs, drags between spans, stacked tags and the quick menus, in the real window."""

from itertools import combinations

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from cner_desktop.project.project import Project
from cner_model.annotations.built_in import CHART_REVIEW, I2B2
from tests.app.test_editing import DRUGS, suggested
from tests.project.helpers import add
from tests.ui.driver import CONTROL, MIDDLE


@pytest.fixture
def charting(user, tmp_path):
    def begin(text, scheme=CHART_REVIEW):
        project = Project.create(tmp_path / "charts.cner", "ana", scheme=scheme)
        add(project, suggested(text))
        user.work_on(project)
        return user

    return begin


def centre(user, words):
    return user.point(*user.edges(words))


def test_a_drag_onto_a_permitted_span_links_and_any_other_selects_words(charting):
    user = charting(DRUGS)
    user.drag(centre(user, "warfarin"), user.point(*user.edges("5 mg"), "right"))
    assert (user.selected, len(user.relations)) == ("warfarin 5 mg", 2)
    user.drag(centre(user, "orally"), centre(user, "gout"))
    assert user.selected == "orally. Has gout"
    user.drag(centre(user, "orally"), centre(user, "warfarin"))
    assert user.arcs() == [("warfarin", "orally")]
    user.drag(user.tag_point(user.marks[3]), centre(user, "gout"))
    assert user.remark == "The scheme has no relation between treatment and problem."
    user.drag(user.tag_point(user.marks[3]), QPoint(300, 300))
    assert (user.selected, len(user.relations)) == ("warfarin", 3)


def test_a_drag_asks_for_the_type_and_escape_makes_nothing(charting):
    user = charting("[Aspirin|treatment] for [pain|problem|assertion=present]", I2B2)
    for key in ("Esc", "4"):
        assert user.relations == []
        user.drag(centre(user, "Aspirin"), centre(user, "pain"))
        user.press(key)
        QApplication.processEvents()
        assert user.selected == "Aspirin"
    user.press("T", "2")
    assert [each.type for each in user.relations] == ["TrWP"]


def test_arcs_are_drawn_for_the_selection_or_all_and_are_decided_by_mouse(charting):
    user = charting(DRUGS)
    assert user.arcs() == []
    user.click(user.edges("daily"))
    assert user.arcs() == [("aspirin", "daily")]
    user.press("Esc", "Z")
    assert user.arcs() == [("aspirin", "81 mg"), ("aspirin", "daily")]
    user.click_at(user.arc_point(user.relations[1]), MIDDLE)
    user.click_at(user.arc_point(user.relations[0]))
    user.press("Space")
    assert [each.is_confirmed for each in user.relations] == [True]


def test_repainting_only_the_arcs_that_changed_leaves_the_same_picture(charting):
    user = charting(DRUGS.replace("[daily", "\n\n[daily"))
    last = user.picture_of_text()
    for key in ("Tab", "Y", "X", "Esc", "Tab", "A", "L", "K", "Tab", "Z", "Esc", "Ctrl+Z"):
        user.press(key)
        patched = user.picture_of_text()
        assert patched == user.picture_of_text(afresh=True), key
        assert patched != last or key == "K", key
        last = patched


def test_stacked_tags_lie_under_their_own_words_and_cover_nothing(charting):
    line = "[[[systolic BP|test]|problem|assertion=absent]|treatment|use=stopped] was [90|value]. "
    user = charting("Well.\n" * 60 + line * 9)
    user.press("Tab")
    shown = user.highlights()
    assert {each.row for each in shown} == {0, 1, 2}
    for each in shown:
        assert abs(each.tag_box.left() - each.boxes[0].left()) < 1 or each.boxes[0].left() > 600
    for first, second in combinations(shown, 2):
        assert not first.tag_box.intersects(second.tag_box)
        assert not any(map(first.tag_box.intersects, second.boxes))
    assert user.view.shows_whole(user.selected_mark)


def test_an_attribute_with_no_key_is_set_from_the_keyboard_and_the_context_menu(charting):
    user = charting(DRUGS)
    user.press("Tab", "I", "S")
    assert user.tags()[0] == "treatment · stopped"
    assert len(user.spans(confirmed=True)) == 1
    user.open_context_menu(user.edges("aspirin"))
    menu = QApplication.activePopupWidget()
    values = next(each.menu() for each in menu.actions() if each.text() == "Use")
    next(each for each in values.actions() if each.text().startswith("Not set")).trigger()
    assert user.tags()[0] == "treatment · use?"


def test_the_mouse_joins_fragments_and_takes_words_out(charting):
    user = charting("[Left arm|problem] and leg [pain|problem] at rest")
    user.click(user.edges("Left"))
    user.click(user.edges("pain"), modifier=CONTROL)
    user.drag_over(user.edges("at rest"), CONTROL)
    user.click(user.edges("arm"), modifier=CONTROL)
    assert user.spans() == [("Left pain at rest", "problem")]
