import pytest

from cner_model.settings import overridden
from cner_model.training.corpus import Corpus
from cner_model.training.job import Run
from cner_model.training.presets import preset, with_sources


@pytest.fixture
def small_run(sample_notes):
    """A preset's run at a toy size."""

    def make(name="chalapathy2016", sources=None, notes=sample_notes[:2], **changes):
        small = {"lstm_width": 8, "epochs": 1, "batch_size": 16} | changes
        recipe = overridden(with_sources(preset(name), sources or {}), small)
        return Run(
            corpus=Corpus.of(notes), start=recipe.network, settings=recipe.training, device="cpu"
        )

    return make
