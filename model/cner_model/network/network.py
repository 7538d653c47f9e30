"""Embedders, biLSTM and attention, shared by the heads that `heads` names."""

from collections.abc import Mapping, Sequence

import torch
from msgspec.structs import replace
from torch import Tensor, nn

from cner_model.annotations.schemes import Attribute, Scheme
from cner_model.embedders.base import Embedder
from cner_model.embedders.features import featurise
from cner_model.errors import ModelError
from cner_model.heads import DISCOVERY, RELATIONS, TAGS, attribute_head
from cner_model.network.layers import BiLSTM, RelationHead, SelfAttention, constrained_crf
from cner_model.settings import NetworkSettings
from cner_model.text.segmentation import Identity, Tokens
from cner_model.text.tag_encoding import IMPOSSIBLE, TagEncoding


class Network(nn.Module):
    def __init__(
        self, settings: NetworkSettings, embedders: Sequence[Embedder], scheme: Scheme
    ) -> None:
        super().__init__()
        width = 2 * settings.lstm_width
        if not embedders:
            raise ModelError("A network needs at least one embedder.")
        if settings.attention_heads and width % settings.attention_heads:
            raise ModelError(f"attention_heads must divide twice lstm_width, which is {width}.")
        self.settings = settings
        self._set_scheme(scheme)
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
        self.tag_head = nn.Linear(width, len(self.encoding))
        self.discovery_head = nn.Linear(width, 2)
        self.attribute_heads = nn.ModuleList(
            nn.Linear(width, len(each.values)) for each in scheme.attributes
        )
        self.relation_head = (
            RelationHead(width, len(scheme.relations)) if scheme.relations else None
        )
        self.crf = constrained_crf(self.encoding)
        if settings.layout:
            self.read_layout()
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

    def forward(self, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """By head: (passages, tokens, its width)."""
        parts = []
        for name, embedder in zip(self.settings.embedders, self.embedders, strict=True):
            known = batch.get(f"{name} vectors")
            parts.append(embedder.tuned(embedder(batch) if known is None else known))
        vectors = torch.cat(parts, dim=-1)  # (passages, tokens, joined width)
        states = self.lstm(self.dropout(vectors), batch["mask"])  # (passages, tokens, width)
        if self.attention is not None:
            states = self.attention(states, batch["mask"])
        heads: dict[str, nn.Module] = {TAGS: self.tag_head, DISCOVERY: self.discovery_head}
        names = (attribute_head(each.name) for each in self.scheme.attributes)
        heads |= zip(names, self.attribute_heads, strict=True)
        if self.relation_head is not None:
            heads[RELATIONS] = self.relation_head
        return {name: head(states) for name, head in heads.items()}

    def read_layout(self) -> None:
        self.settings = replace(self.settings, layout=True)
        for embedder in self.embedders:
            embedder.read_layout()

    def soften(self, temperature: float) -> None:
        """Divides every path's score. The best path stays the best, and less sure of itself."""
        with torch.no_grad():
            for weights in (*self.tag_head.parameters(), *self.crf.parameters()):
                weights[weights > IMPOSSIBLE / 2] /= temperature

    def rename_labels(self, names: Mapping[str, str]) -> None:
        """Where two would come to share a name, the later keeps its own."""
        now = {label: label for label in self.scheme.label_names}
        for label in now:
            if names.get(label, label) not in now.values():
                now[label] = names[label]
        self._set_scheme(self.scheme.relabelled(now))

    def extend(self, taught: Scheme) -> None:
        """Adds its labels, attributes and relation types, and keeps all that is learnt.

        An attribute that both have takes the values of `taught`, and the labels of both.
        """
        old_tags = len(self.encoding)
        attributes = {each.name: each for each in self.scheme.attributes}
        heads = dict(zip(attributes, self.attribute_heads, strict=True))
        for new in taught.attributes:
            old = attributes.get(new.name, Attribute(new.name))
            heads[new.name] = self._head_for(new.values, old.values, heads.get(new.name))
            attributes[new.name] = replace(new, labels=old.widened(new).labels)
        self._set_scheme(replace(self.scheme.widened(taught), attributes=(*attributes.values(),)))
        self._extend_relation_head()
        self.attribute_heads = nn.ModuleList(heads.values())
        head = nn.Linear(self.tag_head.in_features, len(self.encoding)).to(self.device)
        crf = constrained_crf(self.encoding).to(self.device)
        with torch.no_grad():
            head.weight[:old_tags] = self.tag_head.weight
            head.bias[:old_tags] = self.tag_head.bias
            crf.transitions[:old_tags, :old_tags] = self.crf.transitions
            crf.start_transitions[:old_tags] = self.crf.start_transitions
            crf.end_transitions[:old_tags] = self.crf.end_transitions
        self.tag_head, self.crf = head, crf

    def _set_scheme(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self.encoding = TagEncoding(self.settings.tag_encoding, scheme.label_names)

    def _extend_relation_head(self) -> None:
        if not self.scheme.relations:
            return
        head = RelationHead(self.tag_head.in_features, len(self.scheme.relations)).to(self.device)
        if (old := self.relation_head) is not None:
            with torch.no_grad():
                for name, weights in old.named_parameters():
                    head.get_parameter(name)[: len(weights)] = weights
        self.relation_head = head

    def _head_for(
        self, values: Sequence[str], old_values: Sequence[str], old: nn.Module | None
    ) -> nn.Linear:
        """A new value starts at zero: random weights would outweigh a short fine-tuning."""
        head = nn.Linear(self.tag_head.in_features, len(values), device=self.device)
        with torch.no_grad():
            for name, weights in head.named_parameters():  # (values, width) and (values,)
                weights.zero_()
                for row, value in enumerate(values):
                    if old is not None and value in old_values:
                        weights[row] = old.get_parameter(name)[old_values.index(value)]
        return head
