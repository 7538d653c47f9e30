import pytest

from cner_desktop.jobs.training.curve import Estimate, LearningCurve, Series
from tests.notes import note
from tests.project.helpers import add
from tests.ui.driver import click_button, named, select_row

AIDS = ("cane", "walker", "wheelchair", "crutch", "splint", "rollator", "scooter", "brace")


def uses_of_aids(count):
    lines = ("Uses a [{}|aid].", "Has no [{}|aid] at home.", "Her [{}|aid] is broken.")
    return [
        note(
            f"n{n}",
            f"Visit {n}.\n" + "\n".join(t.format(AIDS[(n + at) % 8]) for at, t in enumerate(lines)),
            score=None,
        )
        for n in range(count)
    ]


def test_errors_on_imported_gold_are_listed_by_kind(reviewing):
    text = "Denies [chest pain|problem]. Takes aspirin. Has [asthma|test]. Feels [today|problem]."
    user = reviewing(note("gold", text, score=None))
    user.choose("dashboard")
    dashboard = user.dialog("Dashboard")
    kinds = named(dashboard, "Kind of error")
    user.wait_for(lambda: "Bundled model" in named(dashboard, "About the errors").text())
    found = {}
    for number in range(kinds.count()):
        kinds.setCurrentIndex(number)
        select_row(dashboard, "Errors", 0)
        (hit,) = named(dashboard, "Errors").hits
        found[kinds.currentText()] = hit.words, hit.remark
    assert found == {
        "Wrong attribute (1)": ("chest pain", "assertion present, not absent"),
        "Spurious (1)": ("aspirin", "treatment"),
        "Wrong label (1)": ("asthma", "test, not problem"),
        "Missed (1)": ("today", "problem"),
    }


def test_the_learning_curve_is_drawn_and_kept_and_needs_enough_notes(reviewing, tmp_path):
    user = reviewing(*uses_of_aids(3))
    user.choose("dashboard")
    dashboard = user.dialog("Dashboard")
    named(dashboard, "Charts").setCurrentIndex(1)
    click_button(dashboard, "Work it out")
    user.wait_for_jobs()
    assert (
        "needs 10 finished notes, and there are 3" in named(dashboard, "What the curve says").text()
    )
    add(user.project, *uses_of_aids(10)[3:])
    click_button(dashboard, "Work it out")
    user.wait_for_jobs()
    points = named(dashboard, "F1 by the number of notes learnt from").points
    assert ([size for size, _ in points], points[0][1]) == ([0, 2, 5], 0)
    assert points[-1][1] > 80
    assert "Going from 2 notes to 5" in named(dashboard, "What the curve says").text()
    assert user.project.recall("learning_curve")["sizes"] == [0, 2, 5]


@pytest.mark.parametrize(
    ("concepts", "gain", "said"),
    [
        (
            50,
            (0.05, 0.02, 0.08),
            "More annotation is worth it. Going from 10 notes to 20 changed F1 by +5.0 (+2.0 to "
            '+8.0). Still rising: "aid".',
        ),
        (50, (0.005, 0.001, 0.015), "More notes like these will add little."),
        (50, (0.01, -0.04, 0.06), "It is too early to tell"),
        (4, (0.5, 0.2, 0.8), "The held-out notes have only 4 such concepts"),
    ],
)
def test_the_curves_sentence(concepts, gain, said):
    series = Series(concepts, [], Estimate(*gain))
    assert LearningCurve(5, [0, 10, 20], series, {"aid": series}).sentence().startswith(said)
