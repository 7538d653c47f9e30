"""A network with more heads, or wider ones, that keeps all that it has learnt."""

from collections.abc import Sequence

import torch
from torch import nn

from cner_model.annotations.schemes import Scheme
from cner_model.heads import TAGS, Heads, attribute_head
from cner_model.network.network import Network
from cner_model.text.tag_encoding import IMPOSSIBLE


def grown(old: Network, scheme: Scheme, heads: Heads) -> Network:
    """It shares the layers beneath the heads with `old`, and has heads of its own.

    Labels and relation types go by their places, so they may be renamed or added to. An attribute's
    values go by name.
    """
    new = Network(old.settings, old.embedders, scheme, heads).to(old.device)
    new.lstm, new.attention = old.lstm, old.attention
    new.remembered, new.is_frozen = old.remembered, old.is_frozen
    values = {
        attribute_head(each.name): (each.values, (old.scheme.attribute(each.name) or each).values)
        for each in scheme.attributes
    }
    pairs = [(new.own_heads, old.own_heads)]
    with torch.no_grad():
        _copy_first(new.crf, old.crf)
        if new.adapter is not None and old.adapter is not None:
            new.adapter.centre.copy_(old.adapter.centre)
            new.adapter.scale.copy_(old.adapter.scale)
            pairs.append((new.adapter.parts, old.adapter.parts))
        for news, olds in pairs:
            for name, head in news.items():
                if name in values:
                    _copy_values(head, olds.get(name), *values[name])
                elif name in olds:
                    _copy_first(head, olds[name])
    return new


def soften(network: Network, temperature: float) -> None:
    """Divides every path's score. The best path stays the best, and less sure of itself."""
    correction = network.adapter.parts.get(TAGS) if network.adapter else None
    with torch.no_grad():
        for part in filter(None, (network.tag_head, network.crf, correction)):
            for weights in part.parameters():
                weights[weights > IMPOSSIBLE / 2] /= temperature


def _copy_first(new: nn.Module, old: nn.Module) -> None:
    for name, weights in old.named_parameters():
        new.get_parameter(name)[tuple(map(slice, weights.shape))] = weights


def _copy_values(
    new: nn.Module, old: nn.Module | None, values: Sequence[str], old_values: Sequence[str]
) -> None:
    """A new value starts at zero: random weights would outweigh a short fine-tuning."""
    for name, weights in new.named_parameters():  # (values, width) and (values,)
        weights.zero_()
        for row, value in enumerate(values):
            if old is not None and value in old_values:
                weights[row] = old.get_parameter(name)[old_values.index(value)]
