"""The multitask loss."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torchcrf import CRF

from cner_model.embedders.features import pad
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
    """The CRF's loss a token, plus the weighted losses of discovery and of each attribute."""
    device = network.device
    batch = network.batch([example.tokens for example in examples])
    mask = batch["mask"]  # (passages, tokens)
    tags = torch.from_numpy(pad([example.tags for example in examples])).to(device)
    untaught = torch.tensor([example.untaught for example in examples], device=device)
    with network.mixed_precision():
        outputs = network(batch)

    # An unmarked token may hold a label that its annotator lacked, so such tags do not compete.
    unknown = (tags == OUTSIDE)[:, :, None] & untaught[:, None, :]  # (passages, tokens, tags)
    inside = (tags != OUTSIDE).long().masked_fill(~mask | unknown.any(-1), NO_TARGET)
    discovery_loss = _token_loss(outputs.discovery, inside)
    if discovery_only:
        return discovery_loss
    emissions = outputs.emissions.float().masked_fill(unknown, IMPOSSIBLE)
    loss = sequence_loss(network.crf, emissions, tags, mask)
    loss = loss + settings.discovery_weight * discovery_loss
    for head, scores in enumerate(outputs.attributes):
        values = pad([each.attributes[head] for each in examples], NO_TARGET)  # (passages, tokens)
        loss = loss + settings.attribute_weight * _token_loss(
            scores, torch.from_numpy(values).to(device)
        )
    return loss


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
