"""The CPU runtime: a model's int8 ONNX graph. It never imports torch."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnxruntime
from safetensors import safe_open

from cner_model.decoding import CRF_WEIGHTS, Floats
from cner_model.description import DESCRIPTION_FILE, GRAPH_FILE, Description, reading_model
from cner_model.features import FEATURISERS, featurise
from cner_model.text.segmentation import Tokens

_FATAL_ONLY = 4
# Past this, the threads wait on Python, and processes do better.
_MOST_THREADS = 8
_EXTERNAL_FILES = "session.model_external_initializers_file_folder_path"


class GraphEngine:
    # One passage a call: int8 scales its numbers by all that a call holds, so a passage's scores
    # would depend on the others. Having no padding repays most of the smaller products.
    batch_tokens = 1
    decoding_device: Any = None

    def __init__(self, folder: Path, description: Description, *, threads: int | None) -> None:
        # For Windows' own tracing, which does not heed ORT_DISABLE_TELEMETRY.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # A call for each core is faster than each call on all, and its sums do not depend on
        # how many cores there are.
        options.intra_op_num_threads = 1
        self.threads = threads or min(os.cpu_count() or 1, _MOST_THREADS)
        options.log_severity_level = _FATAL_ONLY
        with reading_model(folder):
            self.featurisers = [FEATURISERS[name].load(folder) for name in description.featurisers]
            # A graph may name other files. They are sought under a file, and so never found.
            options.add_session_config_entry(_EXTERNAL_FILES, str(folder / DESCRIPTION_FILE))
            self._session = onnxruntime.InferenceSession(
                (folder / GRAPH_FILE).read_bytes(),
                options,
                providers=["CPUExecutionProvider"],
                # Fused with the sum before it, a layer norm takes several times as long.
                disabled_optimizers=["SkipLayerNormFusion"],
            )
            stored: dict[str, Floats] = {}
            for path in description.weight_files(folder):
                with safe_open(path, "numpy") as shard:
                    names = [name for name in shard.keys() if name.startswith("crf.")]  # noqa: SIM118
                    stored |= {name: shard.get_tensor(name) for name in names}
            self.crf_weights = {name: stored[f"crf.{name}"] for name in CRF_WEIGHTS}
        self._inputs = [node.name for node in self._session.get_inputs()]

    def __call__(self, passages: Sequence[Tokens]) -> tuple[Floats, Floats]:
        arrays = featurise(self.featurisers, passages)
        tags, assertions = self._session.run(None, {name: arrays[name] for name in self._inputs})
        return tags, assertions
