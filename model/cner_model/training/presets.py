"""Named recipes, and the settings for fine-tuning a model that exists."""

from cner_model.errors import TrainingError
from cner_model.settings import NetworkSettings, Recipe, TrainingSettings

PRESETS = {
    "bundled": Recipe(
        network=NetworkSettings(
            embedders={"transformer": {}}, passage_tokens=80, input_dropout=0.3
        ),
        training=TrainingSettings(epochs=4, word_dropout=0.03, restyled_share=0.3),
    ),
}


def preset(name: str) -> Recipe:
    if name not in PRESETS:
        raise TrainingError(f"There is no preset {name!r}. Choose from: {', '.join(PRESETS)}.")
    return PRESETS[name]


def fine_tuning(words: int, *, replay: bool) -> TrainingSettings:
    """Gentle for a handful of notes, and fewer passes for thousands."""
    small, large = words < 10_000, words > 250_000
    return TrainingSettings(
        epochs=2 if large else 3,
        batch_size=8 if large else 4,
        learning_rate=2e-4 if small else 3e-4,
        encoder_learning_rate=3e-5 if small else 5e-5,
        word_dropout=0.03,
        replay=0.3 if replay else 0.0,
    )
