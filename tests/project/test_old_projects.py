"""Every project and model that a release wrote opens whole."""

import json
import shutil
from pathlib import Path

import pytest

from cner_desktop.formats import WRITABLE, Report, write_documents
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.corpus.models import current_model
from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import comments_on
from cner_desktop.project.upkeep.checking import faults_in

RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize("version", sorted(path.name for path in RELEASED.glob("project-*")))
def test_a_project_of_each_format_opens_whole(version, tmp_path):
    folder = shutil.copytree(RELEASED / version, tmp_path / version)
    with Project.open(folder / "study.cner", "ana") as project:
        assert list(faults_in(project)) == []
        documents = export_documents(project, Report(), suggestions=True)
        write_documents(documents, tmp_path / "now.jsonl", WRITABLE["jsonl"], Report())
        assert [each.text for each in comments_on(project, 1)] == ["Ask the ward"]
        assert current_model(project).name == "Model 1"
    now, then = (
        path.read_bytes().splitlines() for path in (tmp_path / "now.jsonl", folder / "export.jsonl")
    )
    now = list(map(json.loads, now))
    assert [note.pop("known_labels", None) for note in now][-1] == ["drug", "problem", "test"]
    assert [note.pop("known_attributes", None) for note in now][-1] == ["assertion"]
    assert now == list(map(json.loads, then))


@pytest.mark.parametrize(
    "folder", sorted(RELEASED.glob("*/*-files/models/*")), ids=lambda p: p.parts[-4]
)
def test_a_model_of_each_format_tags_and_can_be_trained_on(folder):
    from cner_model import Tagger
    from cner_model.network.storage import load_network

    (spans,) = Tagger.load(folder).tag(["Has a rash today."])
    assert [(span.start, span.end, span.label) for span in spans] == [(4, 10, "problem")]
    assert load_network(folder).scheme.label_names == ("problem",)
