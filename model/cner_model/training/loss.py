"""The multitask loss."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn
from torchcrf import CRF

from cner_model.embedders.features import pad
from cner_model.heads import DISCOVERY, RELATIONS, TAGS, attribute_head
from cner_model.network.layers import RelationHead
from cner_model.network.network import Network
from cner_model.settings import TrainingSettings
from cner_model.text.tag_encoding import IMPOSSIBLE, OUTSIDE
from cner_model.training.examples import NO_TARGET, Example


def multitask_loss(
    network: Network,
    examples: Sequence[Example],
    settings: TrainingSettings,
    *,
    discovery_only: bool = False,
) -> Tensor:
    """The CRF's loss a token, plus the weighted losses of the other heads."""
    device = network.device
    batch = network.batch([example.tokens for example in examples])
    mask = batch["mask"]  # (passages, tokens)
    tags = torch.from_numpy(pad([example.tags for example in examples])).to(device)
    untaught = torch.tensor([example.untaught for example in examples], device=device)
    with network.mixed_precision():
        outputs = network(batch)

    # Where its annotator lacked a label, a note does not say which tokens are outside any concept.
    inside = (tags != OUTSIDE).long().masked_fill(~mask | untaught.any(1)[:, None], NO_TARGET)
    discovery_loss = _token_loss(outputs[DISCOVERY], inside)
    if discovery_only:
        return discovery_loss
    # An unmarked token may hold such a label, so its tags do not compete there.
    unknown = (tags == OUTSIDE)[:, :, None] & untaught[:, None, :]  # (passages, tokens, tags)
    emissions = outputs[TAGS].float().masked_fill(unknown, IMPOSSIBLE)
    loss = sequence_loss(network.crf, emissions, tags, mask)
    loss = loss + settings.discovery_weight * discovery_loss
    for number, attribute in enumerate(network.scheme.attributes):
        values = pad([each.attributes[number] for each in examples], NO_TARGET)
        loss = loss + settings.attribute_weight * _token_loss(
            outputs[attribute_head(attribute.name)], torch.from_numpy(values).to(device)
        )
    if network.relation_head is not None and any(example.types for example in examples):
        loss = loss + settings.relation_weight * _relation_loss(
            network.relation_head, outputs[RELATIONS].float(), examples
        )
    return loss


def _relation_loss(head: RelationHead, vectors: Tensor, examples: Sequence[Example]) -> Tensor:
    """Cross-entropy summed over the pairs, for each entity. Most pairs are plainly unrelated."""
    counts = [len(example.entities) for example in examples]
    shares = np.zeros((sum(counts), *vectors.shape[:2]), np.float32)  # (entities, passages, tokens)
    placed = ((row, each) for row, example in enumerate(examples) for each in example.entities)
    for number, (row, entity) in enumerate(placed):
        shares[number, row, entity.start : entity.end] = 1 / (entity.end - entity.start)
    firsts = accumulate(counts, initial=0)
    pairs = [
        example.pairs._replace(ends=example.pairs.ends + first)
        for example, first in zip(examples, firsts, strict=False)
    ]
    ends, features, permitted = (
        torch.from_numpy(np.concatenate(arrays)).to(vectors.device)
        for arrays in zip(*pairs, strict=True)
    )
    means = torch.from_numpy(shares).to(vectors.device).flatten(1) @ vectors.flatten(0, 1)
    scores = head.pair_scores(means, ends, features).masked_fill(~permitted, IMPOSSIBLE)
    types = torch.tensor([kind for each in examples for kind in each.types], device=vectors.device)
    return nn.functional.cross_entropy(scores, types, reduction="sum") / len(means)


def sequence_loss(crf: CRF, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
    """What pytorch-crf gives as its mean over tokens, with far fewer steps for each token."""
    passages, last = torch.arange(len(tags), device=tags.device), mask.sum(1) - 1
    marked = emissions.gather(2, tags[:, :, None])[:, :, 0] * mask  # (passages, tokens)
    # Through a one-hot product, as the gradient of indexing is summed in no fixed order.
    chosen = nn.functional.one_hot(tags, crf.num_tags).to(emissions.dtype)
    moves = (chosen[:, :-1] @ crf.transitions * chosen[:, 1:]).sum(2) * mask[:, 1:]
    edges = chosen[:, 0] @ crf.start_transitions + chosen[passages, last] @ crf.end_transitions
    first, *rest = emissions.unbind(1)
    reached = [first + crf.start_transitions]  # For each token, (passages, tags)
    for scores in rest:
        reached.append((reached[-1][:, :, None] + crf.transitions).logsumexp(1) + scores)
    every_path = (torch.stack(reached)[last, passages] + crf.end_transitions).logsumexp(1)
    loss: Tensor = (every_path - marked.sum(1) - moves.sum(1) - edges).sum() / mask.sum()
    return loss


def _token_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Mean cross-entropy over the tokens that have a target; zero if none has."""
    total = nn.functional.cross_entropy(
        scores.float().flatten(0, 1), targets.flatten(), ignore_index=NO_TARGET, reduction="sum"
    )
    return total / (targets != NO_TARGET).sum().clamp(min=1)
