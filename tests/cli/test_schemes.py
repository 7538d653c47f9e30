import json

import pytest

from tests.cli.files import save


@pytest.mark.parametrize("workers", [1, 2])
def test_tagging_suggests_only_what_the_scheme_holds(run, folder, workers):
    save("mine.toml", 'labels = ["treatment", "dose"]')
    said = run(f"tag notes --out o.jsonl --scheme mine.toml --workers {workers}")
    spans = json.loads((folder / "o.jsonl").read_text())["spans"]
    assert {span["label"] for span in spans} == {"treatment"}
    assert "the scheme lacks them: 2 (problem, test)" in said
    assert "has not learnt to suggest: 1 (dose)" in said


def test_tagging_refuses_a_scheme_that_has_none_of_the_models_labels(run, folder):
    save("mine.toml", 'labels = ["dose"]')
    assert "can suggest nothing" in run("tag notes --out o.jsonl --scheme mine.toml", 1)
    assert not (folder / "o.jsonl").exists()
