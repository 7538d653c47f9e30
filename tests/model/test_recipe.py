import pytest

from cner_model import CnerError
from cner_model.description import read_description
from cner_model.training.corpus import Corpus
from cner_resources import bundled_model, is_validation_note
from public_texts import training_files


def test_the_recipe_finds_the_data_that_the_bundled_model_learnt_from(shared):
    sources = [shared / "data/public", shared / "data/training"]
    files = training_files(sources)
    notes = [note for file in files for n, note in enumerate(file) if not is_validation_note(n)]
    assert Corpus.of(notes).counts() == read_description(bundled_model()).training["data"]


def test_the_public_corpora_are_read_in_their_own_form_and_a_missing_one_is_named(shared):
    with pytest.raises(CnerError, match="1249 texts of mts-dialog are missing"):
        training_files([shared / "data/public"])


def test_no_file_of_the_bundled_model_passes_50_mb():
    assert max(path.stat().st_size for path in bundled_model().iterdir()) < 50_000_000
