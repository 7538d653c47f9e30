"""Writes a network as an int8 ONNX graph."""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from cner_model.network.network import Network
from cner_model.text.segmentation import tokenise

# Of unequal lengths, so that tracing follows the path that masks padding.
_TRACED_TEXTS = ("She denies chest pain and takes no aspirin .", "No fever")
# Not convolutions, which are small, and which ONNX Runtime lacks in signed bytes.
_QUANTISED = ["MatMul", "LSTM", "Gather", "Attention", "Transpose", "EmbedLayerNormalization"]


class _Positional(nn.Module):
    def __init__(self, network: Network, names: Sequence[str]) -> None:
        super().__init__()
        self.network = network
        self.names = names
        self.heads = network.heads.outputs(network.scheme)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(dict(zip(self.names, inputs, strict=True)))
        return tuple(outputs[head] for head in self.heads)


def export_graph(network: Network, path: Path) -> bool:
    """False where a user's encoder has a step that ONNX lacks. Such a model runs in torch."""
    try:
        _export(network, path)
    except (RuntimeError, ValueError, TypeError, AssertionError):
        path.unlink(missing_ok=True)
        return False
    return True


def _export(network: Network, path: Path) -> None:
    batch = network.batch([tokenise(text) for text in _TRACED_TEXTS])
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(tensor.ndim)}
        for name, tensor in batch.items()
    }
    # Beside the model and not in the system's folder: weights derive from patient text.
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        full, positional = Path(scratch) / "fp32.onnx", _Positional(network, list(batch))
        # The tracing exporter keeps each LSTM as one node, which ONNX Runtime has in int8.
        torch.onnx.export(
            positional.eval(),
            tuple(batch.values()),
            full,
            input_names=list(batch),
            output_names=[f"head_{number}" for number in range(len(positional.heads))],
            dynamic_axes=axes,
            opset_version=20,
            dynamo=False,
        )
        logging.disable(logging.WARNING)
        # The quantiser saves a copy of the weights in whatever folder this names.
        usual_folder, tempfile.tempdir = tempfile.tempdir, scratch
        try:
            # Seven bits for weights: without VNNI, eight overflow the processor's 16-bit sums.
            quantize_dynamic(
                full,
                path,
                _QUANTISED,
                weight_type=QuantType.QInt8,
                per_channel=True,
                reduce_range=True,
            )
        finally:
            tempfile.tempdir = usual_folder
            logging.disable(logging.NOTSET)
