"""Named recipes, and the settings for fine-tuning a model that exists."""

from collections.abc import Mapping

from msgspec.structs import replace

from cner_model.errors import TrainingError
from cner_model.settings import NetworkSettings, Recipe, TrainingSettings

_ADAM = TrainingSettings(
    optimiser="adam",
    schedule="constant",
    weight_decay=0.0,
    clip=0.0,
    attribute_weight=0.0,
    relation_weight=0.0,
    validation_share=0.1,
    patience=15,
)
PRESETS = {
    "bundled": Recipe(
        network=NetworkSettings(
            embedders={"transformer": {}}, passage_tokens=80, layout=True, input_dropout=0.3
        ),
        training=TrainingSettings(
            epochs=4, adapter_learning_rate=1e-3, word_dropout=0.03, augmented_share=0.3
        ),
    ),
    "yang2019": Recipe(
        network=NetworkSettings(embedders={"elmo": {"mix": "plain"}}, residual=False),
        training=replace(_ADAM, epochs=100, batch_size=64),
    ),
    "zhu2018": Recipe(
        network=NetworkSettings(
            embedders={"elmo": {"mix": "learned"}}, tag_encoding="iob", attention_heads=0
        ),
        training=replace(_ADAM, epochs=200, batch_size=32, discovery_weight=0.0),
    ),
    "chalapathy2016": Recipe(
        network=NetworkSettings(
            embedders={"words": {"width": 100, "window": 3}},
            tag_encoding="iob",
            input_dropout=0.1,
            lstm_layers=1,
            lstm_width=100,
            attention_heads=0,
        ),
        training=replace(
            _ADAM,
            optimiser="sgd",
            learning_rate=0.1,
            clip=5.0,
            epochs=100,
            batch_size=1,
            discovery_weight=0.0,
            validation_share=0.3,
        ),
    ),
}


def preset(name: str) -> Recipe:
    if name not in PRESETS:
        raise TrainingError(f"There is no preset {name!r}. Choose from: {', '.join(PRESETS)}.")
    return PRESETS[name]


def with_sources(recipe: Recipe, sources: Mapping[str, str]) -> Recipe:
    """The named embedders, reading these files, in place of the recipe's pretrained ones."""
    if not sources:
        return recipe
    old = recipe.network.embedders
    new = {name: old.get(name, {}) | {"source": source} for name, source in sources.items()}
    new |= {name: options for name, options in old.items() if name == "characters"}
    return replace(recipe, network=replace(recipe.network, embedders=new))


def fine_tuning(*, whole: bool, replay: bool) -> TrainingSettings:
    """Of the whole network, or of an adapter alone."""
    adapter = TrainingSettings(
        epochs=8,
        batch_tokens=300,
        least_batches=32,
        learning_rate=0.0,
        encoder_learning_rate=0.0,
        adapter_learning_rate=1e-3,
        weight_decay=1.0,
        clip=0.0,
        replay=0.3 if replay else 0.0,
    )
    if not whole:
        return adapter
    # Hiding more words does the work of an encoder's dropout, whose masks are slow on a CPU.
    return replace(
        adapter,
        epochs=3,
        batch_tokens=400,
        least_batches=0,
        learning_rate=3e-4,
        encoder_learning_rate=1e-4,
        weight_decay=0.01,
        clip=5.0,
        word_dropout=0.08,
        embedder_dropout=False,
    )
