import msgspec
import pytest

from cner_desktop.formats import Report, read_documents
from cner_model import CnerError
from cner_model.description import read_description
from cner_model.settings import TrainingSettings
from cner_resources import bundled_model, fictional_notes
from public_texts import training_files
from stages import Stages

# As release 9a320a5's model, which is the first stage, records them.
PROSE_COUNTS = {"notes": 2172, "words": 421576, "spans": 67509}


def test_the_recipe_finds_the_data_that_the_bundled_model_learnt_from(shared):
    sources = [shared / "data/public", shared / "data/training"]
    stages = Stages(sources)
    run, record = stages.settling(bundled_model()), read_description(bundled_model()).training
    assert stages.counts() == {name: record["data"][name] for name in ("notes", "words", "spans")}
    assert run.settings == msgspec.convert(record["settings"], TrainingSettings)
    assert stages.prose().corpus.counts() == PROSE_COUNTS


def test_the_typed_notes_copy_no_ten_words_from_the_measuring_sets(shared):
    def runs(paths):
        texts = (note.text.lower().split() for note in read_documents(paths, Report()))
        return {tuple(words[n : n + 10]) for words in texts for n in range(len(words) - 9)}

    measuring = runs(
        [*(shared / "data/measuring").glob("*.jsonl"), shared / "cases/wordings.jsonl"]
    )
    typed = runs([path for path in fictional_notes() if "typed" in path.name])
    # The one is a line that a record system prints.
    assert [run[:3] for run in typed & measuring] == [("computerized", "problem", "list")]


def test_the_public_corpora_are_read_in_their_own_form_and_a_missing_one_is_named(shared):
    with pytest.raises(CnerError, match="1249 texts of mts-dialog are missing"):
        training_files([shared / "data/public"])


def test_no_file_of_the_bundled_model_passes_50_mb():
    assert max(path.stat().st_size for path in bundled_model().iterdir()) < 50_000_000
