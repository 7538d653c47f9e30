"""Tagging, scaling and training speed. Name parts to run only those."""

import json
import sys
import time
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from cner_model import Document, Tagger
from cner_model.description import read_description
from cner_model.runtime.engine import like_lengths
from cner_model.runtime.graph import GraphEngine
from cner_model.runtime.predictor import Predictor
from cner_model.text.segmentation import sentence_ranges
from cner_resources import bundled_model
from tests.benchmarks import large_import
from tests.benchmarks.common import (
    ADAPT,
    CNER,
    SCORE,
    cost_of,
    f1,
    fictional_texts,
    notes_in,
    pairs,
    seconds_for,
    show,
)

TIMED = """
import atexit, time, onnxruntime
from cner_desktop.cli import main
run, spent = onnxruntime.InferenceSession.run, []
def timed(*arguments):
    began = time.perf_counter()
    outputs = run(*arguments)
    spent.append(time.perf_counter() - began)
    return outputs
onnxruntime.InferenceSession.run = timed
atexit.register(lambda: print(sum(spent)))
main()
"""
BERT = "google-bert/bert-base-cased"


def tag(scratch, *inputs):
    return cost_of(
        *CNER, "tag", *inputs, "--out", scratch / "out.jsonl", "--format", "jsonl", "--force"
    )


def saved(path, texts):
    path.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    return path


def against_bert(scratch):
    import onnxruntime
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic

    texts = [note.text for path in (ADAPT, SCORE) for note in notes_in(path)]
    words = sum(len(text.split()) for text in texts)
    ours = words / tag(scratch, ADAPT, SCORE).seconds
    show("cner tag, whole process: words a second", f"{ours:,.0f}")
    sentences = [text[start:end] for text in texts for start, end in sentence_ranges(text)]
    pieces = transformers.AutoTokenizer.from_pretrained(BERT)(sentences, truncation=True).input_ids
    batches = [
        torch.nn.utils.rnn.pad_sequence([torch.tensor(pieces[n]) for n in group], batch_first=True)
        for group in like_lengths([len(each) for each in pieces], 1024)
    ]
    bert = transformers.AutoModel.from_pretrained(BERT, return_dict=False).eval()
    with torch.inference_mode():
        full = words / seconds_for(lambda: [bert(ids, ids > 0)[0].shape for ids in batches])
    show(f"against BERT-base's fp32 forward passes ({full:,.0f})", f"{ours / full:.1f}×", "≥ 15×")

    class States(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.bert = bert

        def forward(self, ids):
            return self.bert(ids, ids > 0)[0]

    axes = {"ids": {0: "rows", 1: "pieces"}}
    graph = scratch / "bert.onnx"
    torch.onnx.export(
        States().eval(), batches[0], graph, input_names=["ids"], dynamic_axes=axes, dynamo=False
    )
    quantize_dynamic(graph, scratch / "int8.onnx", per_channel=True, reduce_range=True)
    session = onnxruntime.InferenceSession(scratch / "int8.onnx")
    small = words / seconds_for(
        lambda: [session.run(None, {"ids": b.numpy()})[0].shape for b in batches]
    )
    show(f"against BERT-base as int8 ONNX ({small:,.0f})", f"{ours / small:.1f}×")


def inside(scratch):
    from cner_model.network.storage import load_network
    from cner_model.runtime.eager import EagerEngine

    notes, description = notes_in(SCORE), read_description(bundled_model())
    texts = [note.text for note in (*notes_in(ADAPT), *notes)]
    engine = GraphEngine(bundled_model(), description, threads=None)
    predict = Predictor(description, engine)
    once = seconds_for(lambda: predict(texts))
    whole = cost_of(sys.executable, "-c", TIMED, "tag", ADAPT, SCORE, "--out", scratch / "timed")
    in_graph = float(whole.output.split()[-1]) / engine.threads
    show("time outside the graph, whole process", f"{1 - in_graph / whole.seconds:.0%}", "≤ 20%")
    repeated = seconds_for(lambda: predict(texts * 2))
    show(
        "every note twice, against reading each repeat again", f"{2 * once / repeated:.2f}× as fast"
    )
    segmented = map(description.network.segment, texts)
    passages = [tokens[part].identity for tokens, parts in segmented for part in parts]
    show(
        "repeated passages in the measuring files", f"{1 - len(set(passages)) / len(passages):.1%}"
    )
    tagger = Tagger.load(bundled_model(), device="cpu")
    together = pairs(tagger, notes)
    exact = Predictor(description, EagerEngine(load_network(bundled_model())))(
        [n.text for n in notes]
    )
    exact = [Document("", "", found).within(tagger.scheme).entities for found, _ in exact]
    lost = f1(zip((note.entities for note in notes), exact, strict=True)) - f1(together)
    show("exact F1 lost to int8", f"{lost:.2f}", "≤ 0.3")
    differing = sum(
        tagger(note).entities != found for note, (_, found) in zip(notes, together, strict=True)
    )
    show("notes whose spans or scores differ when tagged alone", str(differing), "0")


def cold(scratch):
    one = saved(scratch / "one.jsonl", [notes_in(SCORE)[0].text])
    show("cner tag on one note", f"{tag(scratch, one).seconds:.2f} s", "≤ 1.5 s")
    command = sys.executable, "-X", "importtime", *CNER[1:], "tag", one, "--out", scratch / "cold"
    show("  torch imported", str(" torch\n" in cost_of(*command).output), "False")


def scaling(scratch):
    texts = fictional_texts()
    line = " ".join(" ".join(texts).split())
    shapes = {
        "notes": lambda times: texts[: 40 * times],
        "one note's length": lambda times: ["\n".join(texts)[: 60_000 * times]],
        "one line's length": lambda times: [line[: 60_000 * times]],
    }
    for name, make in shapes.items():
        costs = []
        for times in (1, 10):
            project = scratch / f"{name}-{times}.cner"
            steps = (
                ("import", project, saved(scratch / "in.jsonl", make(times))),
                ("suggest", project),
                ("export", project, project.with_suffix(""), "--suggestions"),
            )
            costs.append([cost_of(*CNER, *step).seconds for step in steps])
        ratios = ", ".join(f"{large / small:.1f}×" for small, large in zip(*costs, strict=True))
        show(f"ten times the {name}: import, suggest, export", ratios, "≤ 12×")
    for count in (100, 1000):
        many = (f"Visit {number}. {texts[number % len(texts)]}" for number in range(count))
        cost = tag(scratch, saved(scratch / "many.jsonl", many))
        show(f"tagging memory, {count:,} notes", f"{cost.megabytes:.0f} MB", "≤ 600 MB")


def training(scratch):
    """The plain loop: shuffled batches, fp32, every weight tuned, and AdamW as it comes."""
    import torch

    from cner_model.network.storage import load_network
    from cner_model.training.corpus import Corpus
    from cner_model.training.examples import examples
    from cner_model.training.loop import Trainer
    from cner_model.training.loss import multitask_loss
    from cner_model.training.presets import preset

    notes, settings = Corpus.of(notes_in(ADAPT)).documents, preset("bundled").training
    network, began = load_network(bundled_model()), time.perf_counter()
    tokens = sum(step.tokens for step in islice(Trainer(network, settings, notes).epoch(), 40))
    ours = tokens / (time.perf_counter() - began)
    network = load_network(bundled_model()).requires_grad_().train()
    network.mixed_precision = lambda: torch.autocast("cpu", enabled=False)
    optimiser, began = torch.optim.AdamW(network.parameters(), 1e-4), time.perf_counter()
    pool = [each for note in notes for each in examples(note, network)]
    pool = Random(0).sample(pool, 40 * settings.batch_size)
    for start in range(0, len(pool), settings.batch_size):
        multitask_loss(network, pool[start : start + settings.batch_size], settings).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), settings.clip)
        optimiser.step()
        optimiser.zero_grad()
    plain = sum(len(each.tokens) for each in pool) / (time.perf_counter() - began)
    show(
        f"training ({ours:,.0f} tokens a second) against the plain loop",
        f"{ours / plain:.2f}×",
        "≥ 1.5×",
    )


PARTS = {each.__name__: each for each in (cold, against_bert, inside, scaling, training)}
PARTS["large_import"] = large_import.main

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with TemporaryDirectory() as folder:
            PARTS[part](Path(folder))
