"""Embedders, biLSTM and attention, shared by three heads: tags, discovery and assertions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cner_model.annotations.built_in import ASSERTIONS
from cner_model.embedders.base import Embedder
from cner_model.errors import ModelError
from cner_model.features import featurise
from cner_model.network.layers import BiLSTM, SelfAttention, constrained_crf
from cner_model.settings import NetworkSettings
from cner_model.tags import IMPOSSIBLE, TagScheme
from cner_model.text.segmentation import Identity, Tokens


class Outputs(NamedTuple):
    emissions: Tensor  # (passages, tokens, tags)
    discovery: Tensor  # (passages, tokens, 2): outside or inside a concept
    assertions: Tensor  # (passages, tokens, assertions)


class Network(nn.Module):
    def __init__(
        self, settings: NetworkSettings, embedders: Sequence[Embedder], labels: Sequence[str]
    ) -> None:
        super().__init__()
        width = 2 * settings.lstm_width
        if not embedders:
            raise ModelError("A network needs at least one embedder.")
        if settings.attention_heads and width % settings.attention_heads:
            raise ModelError(f"attention_heads must divide twice lstm_width, which is {width}.")
        self.settings = settings
        self.scheme = TagScheme(settings.scheme, labels)
        self.embedders = list(embedders)
        self.embedding = nn.ModuleDict(dict(zip(settings.embedders, embedders, strict=True)))
        self.dropout = nn.Dropout(settings.input_dropout)
        self.lstm = BiLSTM(
            sum(embedder.width for embedder in embedders),
            settings.lstm_width,
            layers=settings.lstm_layers,
            dropout=settings.lstm_dropout,
        )
        self.attention = (
            SelfAttention(width, heads=settings.attention_heads, residual=settings.residual)
            if settings.attention_heads
            else None
        )
        self.tag_head = nn.Linear(width, len(self.scheme))
        self.discovery_head = nn.Linear(width, 2)
        self.assertion_head = nn.Linear(width, len(ASSERTIONS))
        self.crf = constrained_crf(self.scheme)
        # Frozen embedders' vectors for each passage, for a caller that will read them again.
        self.remembered: dict[tuple[str, Identity], Tensor] | None = None

    @property
    def device(self) -> torch.device:
        return self.tag_head.weight.device

    def mixed_precision(self) -> torch.autocast:
        """bf16 where the hardware has it. Emulated, it is many times slower than fp32."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            return torch.autocast("cuda", torch.bfloat16, enabled=native)
        # A CPU tags in fp32, so that its spans are the same with and without that hardware.
        native = self.device.type == "cpu" and torch.cpu.get_capabilities().get(
            "avx512_bf16", False
        )
        return torch.autocast("cpu", torch.bfloat16, enabled=native and self.training)

    def batch(self, passages: Sequence[Tokens]) -> dict[str, Tensor]:
        arrays = featurise((embedder.featuriser for embedder in self.embedders), passages)
        batch = {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}
        for name, embedder in zip(self.settings.embedders, self.embedders, strict=True):
            if embedder.frozen and (memory := self.remembered) is not None:
                keys = [(name, passage.identity) for passage in passages]
                if any(key not in memory for key in keys):
                    with torch.no_grad():
                        rows = zip(keys, passages, embedder(batch).cpu(), strict=True)
                    for key, passage, row in rows:
                        memory.setdefault(key, row[: len(passage)].clone())
                padded = nn.utils.rnn.pad_sequence([memory[key] for key in keys], batch_first=True)
                batch[f"{name} vectors"] = padded.to(self.device)
        return batch

    def forward(self, batch: Mapping[str, Tensor]) -> Outputs:
        parts = []
        for name, embedder in zip(self.settings.embedders, self.embedders, strict=True):
            known = batch.get(f"{name} vectors")
            parts.append(embedder.tuned(embedder(batch) if known is None else known))
        vectors = torch.cat(parts, dim=-1)  # (passages, tokens, joined width)
        states = self.lstm(self.dropout(vectors), batch["mask"])  # (passages, tokens, width)
        if self.attention is not None:
            states = self.attention(states, batch["mask"])
        return Outputs(
            self.tag_head(states), self.discovery_head(states), self.assertion_head(states)
        )

    def soften(self, temperature: float) -> None:
        """Divides every path's score. The best path stays the best, and less sure of itself."""
        with torch.no_grad():
            for weights in (*self.tag_head.parameters(), *self.crf.parameters()):
                weights[weights > IMPOSSIBLE / 2] /= temperature

    def rename_labels(self, names: Mapping[str, str]) -> None:
        """Where two would come to share a name, the later keeps its own."""
        labels = list(self.scheme.labels)
        for index, label in enumerate(labels):
            if names.get(label, label) not in labels:
                labels[index] = names[label]
        self.scheme = TagScheme(self.scheme.name, labels)

    def add_labels(self, labels: Sequence[str]) -> None:
        """Widens the tag head and the CRF, and keeps all that the old tags have learnt."""
        added = [label for label in labels if label not in self.scheme.labels]
        old = len(self.scheme)
        self.scheme = TagScheme(self.scheme.name, [*self.scheme.labels, *added])
        head = nn.Linear(self.tag_head.in_features, len(self.scheme)).to(self.device)
        crf = constrained_crf(self.scheme).to(self.device)
        with torch.no_grad():
            head.weight[:old] = self.tag_head.weight
            head.bias[:old] = self.tag_head.bias
            crf.transitions[:old, :old] = self.crf.transitions
            crf.start_transitions[:old] = self.crf.start_transitions
            crf.end_transitions[:old] = self.crf.end_transitions
        self.tag_head, self.crf = head, crf
