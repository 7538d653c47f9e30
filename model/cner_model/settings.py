"""Every choice that shapes a network or a training run."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from cner_model.errors import SettingsError
from cner_model.text.layout import laid_out, with_their_answers
from cner_model.text.segmentation import Tokens, passages, sentences, tokenise

Count = Annotated[int, Meta(ge=0)]
PositiveCount = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
Amount = Annotated[float, Meta(ge=0)]
Kind = TypeVar("Kind", bound="Settings")


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A mistyped name is refused, not ignored. A field's `name` is the one that users write."""


class NetworkSettings(Settings, frozen=True, kw_only=True):
    # Each embedder's options, by its name. Their vectors are joined in this order.
    embedders: dict[str, dict[str, Any]] = field(default_factory=dict)
    # "spaces" takes the text as tokenised, a sentence a line, as the i2b2 release is.
    tokens: Literal["split", "spaces"] = "split"
    # Sentences are read together up to this many tokens; with 0, each is read alone.
    passage_tokens: Count = 0
    # Whether cells, tick boxes and headings are read too. Tokenised text has none.
    layout: bool = False
    tag_encoding: Literal["bieos", "iob"] = field(default="bieos", name="scheme")
    input_dropout: Share = 0.0
    lstm_layers: PositiveCount = 2
    lstm_width: PositiveCount = 256
    lstm_dropout: Share = 0.5
    # With 0 there is no attention layer.
    attention_heads: Count = 2
    residual: bool = True

    def segment(self, text: str, *, limit: int | None = None) -> tuple[Tokens, list[slice]]:
        """The text's tokens, and the passages of them that the network reads at once."""
        given = self.tokens == "spaces"
        limit = self.passage_tokens if limit is None else limit
        if self.layout and not given:
            tokens = laid_out(text)
            return tokens, passages(list(with_their_answers(tokens, sentences(tokens))), limit)
        tokens = tokenise(text, at_spaces=given)
        return tokens, passages(sentences(tokens, lines_only=given), limit)


class TrainingSettings(Settings, frozen=True, kw_only=True):
    seed: Count = 0
    epochs: PositiveCount = 4
    # In passages.
    batch_size: PositiveCount = 8
    # If set, a batch has as many passages as fit in this, in place of batch_size. Then a
    # short passage weighs less than a long one, and not the same.
    batch_tokens: Count = 0
    # An epoch goes through a small corpus several times, until it has this many batches.
    least_batches: Count = 0
    optimiser: Literal["adamw", "adam", "sgd"] = "adamw"
    learning_rate: Amount = 1e-3
    # For the weights of a pretrained encoder.
    encoder_learning_rate: Amount = 2e-4
    # With 0 there is no adapter: the network's own heads learn all, and no nested span.
    adapter_learning_rate: Amount = 0.0
    weight_decay: Amount = 0.01
    # "linear" warms up over the first `warm_up` share of the steps, then falls to zero.
    schedule: Literal["linear", "constant"] = "linear"
    warm_up: Share = 0.1
    # With 0, gradients are not clipped.
    clip: Amount = 5.0
    discovery_weight: Amount = 0.2
    # Of each attribute's loss. With 0, no attribute is learnt.
    attribute_weight: Amount = field(default=0.2, name="assertion_weight")
    # Of the relations' loss. With 0, no relation is learnt.
    relation_weight: Amount = 0.2
    # The share of words hidden, so that the network learns to read their context.
    word_dropout: Share = 0.0
    # With false, the embedders read as they do in tagging, without any dropout of their own.
    embedder_dropout: bool = True
    # The share of notes that each epoch sees in capitals, hard-wrapped and so on.
    augmented_share: Share = field(default=0.0, name="restyled_share")
    # General notes replayed each epoch, in words for each word of the corpus.
    replay: Amount = 0.0
    # The share of the passages kept aside to choose the best epoch by. With 0, the last is kept.
    validation_share: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    # Training stops after this many epochs with no better score there. With 0, it never does.
    patience: Count = 0
    # How many of the first epochs train the discovery task alone.
    discovery_epochs: Count = 0

    @property
    def is_adapter_only(self) -> bool:
        return not (self.learning_rate or self.encoder_learning_rate)


class Recipe(Settings, frozen=True, kw_only=True):
    """A network and how to train it."""

    network: NetworkSettings
    training: TrainingSettings


def checked(values: Mapping[str, Any], kind: type[Kind]) -> Kind:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise SettingsError(f"A setting is wrong: {str(error).replace('$.', '')}.") from error


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """By dotted name. An empty table stands for itself."""
    for name, value in values.items():
        if isinstance(value, Mapping) and value:
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def overridden(recipe: Recipe, changes: Mapping[str, Any]) -> Recipe:
    """By dotted name, in which "network." or "training." may be left out.

    Setting an embedder to true adds it, and to false takes it away.
    """
    values = msgspec.to_builtins(recipe)
    sections = {name: section for section in values for name in values[section]}
    for dotted, value in changes.items():
        name, *inner = dotted.split(".")
        section = None
        if name in values and inner:
            section, (name, *inner) = name, inner
        section = section or sections.get(name)
        if section is None or sections.get(name) != section or (inner and name != "embedders"):
            near = "".join(
                f" Did you mean {each}?" for each in get_close_matches(name, sections, 1)
            )
            raise SettingsError(f"There is no setting {dotted!r}.{near}")
        if not inner:
            values[section][name] = value
        elif value is False and len(inner) == 1:
            values[section][name].pop(inner[0], None)
        elif len(inner) > 1 or value in (True, {}):
            options = values[section][name].setdefault(inner[0], {})
            options.update({".".join(inner[1:]): value} if inner[1:] else {})
        else:
            raise SettingsError(f"{dotted} is an embedder. Set it to true or false.")
    return checked(values, Recipe)


def as_toml(recipe: Recipe) -> str:
    # Here, as every command loads this module and few of them write TOML.
    import tomlkit

    return tomlkit.dumps(msgspec.to_builtins(recipe))
