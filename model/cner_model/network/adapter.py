"""Linear heads on a wide view of each token. They learn from few notes, and move nothing else."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from cner_model.annotations.schemes import Scheme
from cner_model.heads import ADDED_RELATIONS, END_WIDTH, RELATIONS, TAGS, Heads, attribute_head
from cner_model.network.layers import RelationHead
from cner_model.text.tag_encoding import TagEncoding, encodings_of

# The mean squared length of a scaled view, so that one learning rate suits any encoder.
_SQUARED_LENGTH = 1000
# The view is centred, so weights alone could not learn that most tokens are outside any span.
_OUTSIDE_LEAD = 7.0
# Shares of the learning rate. A few weights that every example moves must go further than the
# thousands that read the view, and the view alone would let a relation be learnt by heart.
_SMALL_PART_PACE, _ENDS_PACE = 5.0, 0.3


class Reader(nn.Linear):
    """Starts at zero, so that it changes nothing until it has learnt."""

    def reset_parameters(self) -> None:
        for each in self.parameters():
            nn.init.zeros_(each)


class TagReader(Reader):
    """A tag's score is a sum of parts that tags share, so that a rare tag borrows from the others.

    Each label has five: that the token is in a span, opens one or closes one, and what its two
    neighbours say. A layer of its own also has nine for all labels: those three roles, as the token
    and each neighbour see them.
    """

    def __init__(self, width: int, encoding: TagEncoding, *, corrects: bool) -> None:
        # A correction is to some labels, and must leave the others alone.
        self._shared = 0 if corrects else 9
        super().__init__(width, self._shared + 5 * len(encoding.labels))
        self._outside = 0.0 if corrects else _OUTSIDE_LEAD
        self.opens: Tensor
        self.closes: Tensor
        for name, prefixes in (("opens", "BS"), ("closes", "ES")):
            flags = torch.tensor([float(each in prefixes) for each in encoding.prefixes])
            self.register_buffer(name, flags, persistent=False)

    def scores(self, view: Tensor, mask: Tensor) -> Tensor:
        """Shape (passages, tokens, tags)."""
        here = self(view) * mask[:, :, None]
        edge = torch.zeros_like(here[:, :1])
        before, after = torch.cat([edge, here[:, :-1]], 1), torch.cat([here[:, 1:], edge], 1)

        def part(parts: Tensor, number: int) -> Tensor:
            return parts[:, :, self._shared + number :: 5, None]  # (passages, tokens, labels, 1)

        edges = part(here, 1) * self.opens + part(here, 2) * self.closes
        # (passages, tokens, labels, prefixes)
        tags = part(here, 0) + (edges + part(before, 3) + part(after, 4)) / 2
        if self._shared:
            roles = (2 * here[:, :, 0:3] + before[:, :, 3:6] + after[:, :, 6:9])[
                :, :, None, :, None
            ]
            tags = tags + roles[:, :, :, 0] + roles[:, :, :, 1] * self.opens
            tags = tags + roles[:, :, :, 2] * self.closes
        return torch.cat([torch.full_like(here[:, :, :1], self._outside), tags.flatten(2)], 2)


class Adapter(nn.Module):
    def __init__(
        self, widths: Sequence[int], scheme: Scheme, heads: Heads, tag_encoding: str
    ) -> None:
        super().__init__()
        self._widths, width = list(widths), sum(widths)
        self.centre: Tensor
        self.scale: Tensor
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        encodings = encodings_of(heads, tag_encoding)
        sizes = {attribute_head(each.name): len(each.values) for each in scheme.attributes}
        sizes[RELATIONS] = 2 * END_WIDTH
        names = [each for each in (*heads.corrected, *heads.added) if each != ADDED_RELATIONS]
        self.readers = nn.ModuleList(
            TagReader(width, encodings[name], corrects=name == TAGS)
            if name in encodings
            else Reader(width, sizes[name])
            for name in names
        )
        self.parts: dict[str, nn.Module] = dict(zip(names, self.readers, strict=True))
        linking = heads.linkings(scheme).get(ADDED_RELATIONS)
        self.links = RelationHead(width, linking) if linking else None
        if self.links is not None:
            self.parts[ADDED_RELATIONS] = self.links

    def paces(self) -> Iterator[tuple[str, nn.Parameter, float]]:
        """Each parameter with its head, and its share of that head's learning rate."""
        for head, part in self.parts.items():
            for name, parameter in part.named_parameters():
                yield (
                    head,
                    parameter,
                    {"weight": 1.0, "ends.weight": _ENDS_PACE}.get(name, _SMALL_PART_PACE),
                )

    def standardise_by(self, view: Tensor) -> None:
        """From a sample of shape (tokens, width). Each source's numbers share one scale."""
        self.centre.copy_(view.mean(0))
        sources = zip(view.split(self._widths, 1), self.scale.split(self._widths), strict=True)
        for source, scale in sources:
            # A handful of tokens may hardly vary.
            variance = max(source.var(0, correction=0).mean(), source.square().mean() / 10, 1e-6)
            scale.fill_((_SQUARED_LENGTH / view.shape[1] / variance) ** 0.5)

    def forward(self, view: Tensor, mask: Tensor) -> dict[str, Tensor]:
        view = torch.addcmul(-self.centre * self.scale, view, self.scale)
        if self.training:
            view = _half_dropped(view)
        return {
            name: part.scores(view, mask) if isinstance(part, TagReader) else part(view)
            for name, part in self.parts.items()
        }


def _half_dropped(view: Tensor) -> Tensor:
    """Dropout from a random byte a number. torch's own would take longer than the whole step."""
    words = torch.empty(view.numel() // 8 + 1, dtype=torch.int64, device=view.device).random_()
    return view * (words.view(torch.uint8)[: view.numel()] & 2).view(view.shape).to(view.dtype)
