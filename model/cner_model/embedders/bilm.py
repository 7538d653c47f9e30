"""ELMo's language model: a character encoder under two separate stacks of clipped LSTMs.

Weights keep the layout of the published files, (in, out).
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from cner_model.embedders.elmo_files import Shape
from cner_model.embedders.features import Floats

_CHARACTER_VALUES = 261
_WORDS_AT_ONCE = 1024


class LanguageModel(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self._cnn, self._lstm = cnn, lstm = shape.char_cnn, shape.lstm
        features, width = sum(count for _, count in cnn.filters), lstm.projection_dim
        sizes: dict[str, tuple[int, ...]] = {
            "char_embed": (_CHARACTER_VALUES, cnn.embedding.dim),
            "CNN_proj/W_proj": (features, width),
            "CNN_proj/b_proj": (width,),
        }
        for number, (reach, count) in enumerate(cnn.filters):
            sizes[f"CNN/W_cnn_{number}"] = (1, reach, cnn.embedding.dim, count)
            sizes[f"CNN/b_cnn_{number}"] = (count,)
        for number in range(cnn.n_highway):
            for path in ("transform", "carry"):
                sizes[f"CNN_high_{number}/W_{path}"] = (features, features)
                sizes[f"CNN_high_{number}/b_{path}"] = (features,)
        for cell in (_cell(way, depth) for way in range(2) for depth in range(lstm.n_layers)):
            sizes[f"{cell}/W_0"] = (2 * width, 4 * lstm.dim)
            sizes[f"{cell}/B"] = (4 * lstm.dim,)
            sizes[f"{cell}/W_P_0"] = (lstm.dim, width)
        self.weights = nn.ParameterDict({name: torch.zeros(size) for name, size in sizes.items()})

    def take(self, weights: Mapping[str, Floats]) -> None:
        self.weights.load_state_dict(
            {name: torch.from_numpy(weights[name]) for name in self.weights}
        )

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        """From (passages, tokens, slots) to (passages, tokens, layers, 2 * width)."""
        words, places = characters.flatten(0, 1).unique(dim=0, return_inverse=True)
        encoded = torch.cat([self.encode_words(some) for some in words.split(_WORDS_AT_ONCE)])
        tokens = encoded[places].unflatten(0, characters.shape[:2])
        positions = torch.arange(tokens.shape[1], device=tokens.device)
        # Each passage reversed within its own length, so that padding comes last both ways.
        mirror = (lengths[:, None] - 1 - positions).abs()  # (passages, tokens)
        rows = torch.arange(len(tokens), device=tokens.device)[:, None]
        rightward, leftward = self.stack(0, tokens), self.stack(1, tokens[rows, mirror])
        return torch.cat([rightward, leftward[rows, mirror]], -1)

    def encode_words(self, characters: Tensor) -> Tensor:
        """From (words, slots) to (words, width)."""
        weights = self.weights
        letters = weights["char_embed"][characters].transpose(1, 2)  # (words, dim, slots)
        pooled = [
            nn.functional.conv1d(
                letters, weights[f"CNN/W_cnn_{n}"][0].permute(2, 1, 0), weights[f"CNN/b_cnn_{n}"]
            ).amax(2)
            for n in range(len(self._cnn.filters))
        ]
        words = (torch.relu if self._cnn.activation == "relu" else torch.tanh)(torch.cat(pooled, 1))
        for layer in (f"CNN_high_{number}" for number in range(self._cnn.n_highway)):
            # Despite its name, "carry" gates the transformed path.
            gate = torch.sigmoid(words @ weights[f"{layer}/W_carry"] + weights[f"{layer}/b_carry"])
            changed = words @ weights[f"{layer}/W_transform"] + weights[f"{layer}/b_transform"]
            words = gate * torch.relu(changed) + (1 - gate) * words
        projected: Tensor = words @ weights["CNN_proj/W_proj"] + weights["CNN_proj/b_proj"]
        return projected

    def stack(self, direction: int, tokens: Tensor) -> Tensor:
        """From (passages, tokens, width) to (passages, tokens, layers, width)."""
        layers = [tokens]
        for depth in range(self._lstm.n_layers):
            outputs = self._run_cell(_cell(direction, depth), layers[-1])
            skips = depth and self._lstm.use_skip_connections
            layers.append(outputs + layers[-1] if skips else outputs)
        return torch.stack(layers, 2)

    def _run_cell(self, cell: str, inputs: Tensor) -> Tensor:
        """Every passage starts from zeros, so its vectors do not depend on what was read before."""
        from_input, from_output = self.weights[f"{cell}/W_0"].chunk(2)
        output = torch.zeros_like(inputs[:, 0])
        memory = inputs.new_zeros(len(inputs), self._lstm.dim)
        outputs = []
        for step in (inputs @ from_input + self.weights[f"{cell}/B"]).unbind(1):
            let_in, candidate, forget, let_out = (step + output @ from_output).chunk(4, 1)
            # TensorFlow adds this 1 as it runs, so it is not in the stored bias.
            memory = (forget + 1).sigmoid() * memory + let_in.sigmoid() * candidate.tanh()
            memory = _clipped(memory, self._lstm.cell_clip)
            output = (let_out.sigmoid() * memory.tanh()) @ self.weights[f"{cell}/W_P_0"]
            output = _clipped(output, self._lstm.proj_clip)
            outputs.append(output)
        return torch.stack(outputs, 1)


def _cell(direction: int, depth: int) -> str:
    return f"RNN_{direction}/RNN/MultiRNNCell/Cell{depth}/LSTMCell"


def _clipped(values: Tensor, limit: float | None) -> Tensor:
    return values.clamp(-limit, limit) if limit else values
