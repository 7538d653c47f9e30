"""The multitask loss."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torchcrf import CRF

from cner_model.embedders.features import pad
from cner_model.heads import DISCOVERY, TAGS
from cner_model.network.layers import RelationHead
from cner_model.network.network import Network
from cner_model.runtime.paths import forward_backward
from cner_model.settings import TrainingSettings
from cner_model.text.tag_encoding import IMPOSSIBLE, OUTSIDE, TagEncoding
from cner_model.training.examples import NO_TARGET, Example

# In an adapter's layer, the right tag must lead each wrong one by this much. It is more in a span,
# as a missed span costs its user more than a spurious one.
_MARGIN, _OUTSIDE_MARGIN = 5.0, 4.0


def multitask_loss(
    network: Network,
    examples: Sequence[Example],
    settings: TrainingSettings,
    *,
    discovery_only: bool = False,
) -> Tensor:
    """Each CRF's loss a token, plus the weighted losses of the other heads, of those that learn."""
    batch = network.batch([example.tokens for example in examples])
    mask, device = batch["mask"], network.device  # (passages, tokens)
    with network.mixed_precision():
        outputs = network(batch)
    loss = torch.zeros((), device=device)
    for head, scores in outputs.items():
        if not scores.requires_grad or (discovery_only and head != DISCOVERY):
            continue
        if head in network.relation_heads:
            loss = loss + settings.relation_weight * _relation_loss(
                head, network.relation_heads[head], scores.float(), examples
            )
        elif head in examples[0].values:
            values = torch.from_numpy(pad([each.values[head] for each in examples], NO_TARGET))
            loss = loss + settings.attribute_weight * _token_loss(scores, values.to(device))
        else:
            tagged = [each.tagged[TAGS if head == DISCOVERY else head] for each in examples]
            tags = torch.from_numpy(pad([each.tags for each in tagged])).to(device)
            untaught = torch.tensor([each.untaught for each in tagged], device=device)
            if head == DISCOVERY:
                # Where its annotator lacked a label, a note does not say what is outside a concept.
                unsaid = ~mask | untaught.any(1)[:, None]
                inside = (tags != OUTSIDE).long().masked_fill(unsaid, NO_TARGET)
                weight = 1.0 if discovery_only else settings.discovery_weight
                loss = loss + weight * _token_loss(scores, inside)
            elif head == TAGS:
                # An unmarked token may hold such a label, so its tags do not compete there.
                unknown = (tags == OUTSIDE)[:, :, None] & untaught[:, None, :]
                emissions = scores.float().masked_fill(unknown, IMPOSSIBLE)
                loss = loss + sequence_loss(network.crf, emissions, tags, mask)
            else:
                emissions = scores.float().masked_fill(untaught[:, None, :], IMPOSSIBLE)
                loss = loss + _layer_loss(network.encodings[head], emissions, tags, mask)
    return loss


def _relation_loss(
    name: str, head: RelationHead, vectors: Tensor, examples: Sequence[Example]
) -> Tensor:
    """Cross-entropy summed over the pairs, for each entity. Most pairs are plainly unrelated."""
    linked = [example.linked[name] for example in examples]
    if not any(each.types for each in linked):
        return vectors.new_zeros(())
    counts = [len(example.entities) for example in examples]
    shares = np.zeros((sum(counts), *vectors.shape[:2]), np.float32)  # (entities, passages, tokens)
    placed = ((row, each) for row, example in enumerate(examples) for each in example.entities)
    for number, (row, entity) in enumerate(placed):
        shares[number, row, entity.start : entity.end] = 1 / (entity.end - entity.start)
    pairs = [
        each.pairs._replace(ends=each.pairs.ends + first)
        for each, first in zip(linked, accumulate(counts, initial=0), strict=False)
    ]
    ends, features, permitted = (
        torch.from_numpy(np.concatenate(arrays)).to(vectors.device)
        for arrays in zip(*pairs, strict=True)
    )
    means = torch.from_numpy(shares).to(vectors.device).flatten(1) @ vectors.flatten(0, 1)
    scores = head.pair_scores(means, ends, features).masked_fill(~permitted, IMPOSSIBLE)
    types = torch.tensor([kind for each in linked for kind in each.types], device=vectors.device)
    return nn.functional.cross_entropy(scores, types, reduction="sum") / len(means)


def sequence_loss(crf: CRF, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
    """What pytorch-crf gives as its mean over tokens, with far fewer steps for each token."""
    emissions = _with_edges(emissions, mask, crf.start_transitions, crf.end_transitions)
    # Through a one-hot product, as the gradient of indexing is summed in no fixed order.
    chosen = nn.functional.one_hot(tags, crf.num_tags).to(emissions.dtype) * mask[:, :, None]
    marked = (emissions * chosen).sum() + (chosen[:, :-1] @ crf.transitions * chosen[:, 1:]).sum()
    loss: Tensor = _every_path(emissions, crf.transitions.exp(), mask) - marked
    return loss / mask.sum()


def _layer_loss(encoding: TagEncoding, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
    """An adapter's layer has no scores for moves: they gained nothing, with so few notes."""
    moves, continues, unclosed = (
        torch.from_numpy(each).to(emissions)
        for each in (encoding.legal_transitions, encoding.continues, encoding.unclosed)
    )
    chosen = nn.functional.one_hot(tags, len(encoding)).to(emissions.dtype) * mask[:, :, None]
    emissions = _with_edges(emissions, mask, IMPOSSIBLE * continues, IMPOSSIBLE * unclosed)
    emissions = (
        emissions - torch.where(tags == OUTSIDE, _OUTSIDE_MARGIN, _MARGIN)[:, :, None] * chosen
    )
    loss: Tensor = _every_path(emissions, moves, mask) - (emissions * chosen).sum()
    return loss / mask.sum()


def _with_edges(emissions: Tensor, mask: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    positions = torch.arange(mask.shape[1], device=mask.device)
    is_last = positions == mask.sum(1, keepdim=True) - 1  # (passages, tokens)
    return emissions + (positions == 0)[:, None] * starts + is_last[:, :, None] * ends


class _EveryPath(torch.autograd.Function):
    """The log of the summed weight of all paths. Its gradient is the chance of each tag and move.

    That takes one pass each way in NumPy, where autograd would keep a node for every token.
    """

    @staticmethod
    def forward(ctx: Any, emissions: Tensor, moves: Tensor, mask: Tensor) -> Tensor:
        order = mask.sum(1).argsort(descending=True, stable=True).cpu()
        real = mask.cpu()[order].T[:, :, None]  # (tokens, passages, 1)
        scores = emissions.cpu()[order].transpose(0, 1).double()  # (tokens, passages, tags)
        top, weights = scores.amax(2, keepdim=True), moves.cpu().double()
        local = (scores - top).exp().contiguous()
        passes = forward_backward(local.numpy(), weights.numpy(), real.sum((1, 2)).tolist(), np)
        forward, backward = map(torch.from_numpy, passes)
        # What each step was divided by. The first was not, so the last sum is still to be taken.
        reached = forward[:-1] @ weights * local[1:]
        last = forward[real.sum(0)[:, 0] - 1, torch.arange(len(order))].sum(1)
        total = (top * real).sum() + reached.sum(2, keepdim=True).log()[real[1:]].sum()
        chances = forward * backward
        chances *= real / chances.sum(2, keepdim=True)
        ctx.of_tags = chances.transpose(0, 1)[order.argsort()].to(emissions)
        ctx.of_moves = None
        if ctx.needs_input_grad[1]:
            each_token = (reached * backward[1:]).sum(2, keepdim=True)
            onward = torch.where(real[1:], local[1:] * backward[1:] / each_token, 0)
            ctx.of_moves = (forward[:-1].flatten(0, 1).T @ onward.flatten(0, 1)).to(moves)
        return (total + last.log().sum()).to(emissions)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor, Tensor | None, None]:
        of_moves = None if ctx.of_moves is None else outer[0] * ctx.of_moves
        return outer[0] * ctx.of_tags, of_moves, None


_every_path: Callable[[Tensor, Tensor, Tensor], Tensor] = _EveryPath.apply


def _token_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Mean cross-entropy over the tokens that have a target; zero if none has."""
    total = nn.functional.cross_entropy(
        scores.float().flatten(0, 1), targets.flatten(), ignore_index=NO_TARGET, reduction="sum"
    )
    return total / (targets != NO_TARGET).sum().clamp(min=1)
