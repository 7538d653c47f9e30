"""Distils a thinner student from the bundled model: python -m tests.benchmarks.student OUT

It keeps every second layer of the encoder. Give OUT to `model` and `typed_notes` for its scores.
"""

import sys
from pathlib import Path
from random import Random
from uuid import uuid4

import torch
from msgspec.structs import replace
from torch.nn.functional import kl_div, mse_loss

from cner_model import Tagger
from cner_model.description import read_description
from cner_model.heads import RELATIONS
from cner_model.network.storage import load_network, save_network
from cner_model.training.loop import Trainer
from cner_model.training.loss import multitask_loss
from cner_resources import bundled_model
from tests.benchmarks.common import ADAPT, DATA, SCORE, notes_in, seconds_for, show

KEPT_LAYERS = (0, 2, 5)
# Of one epoch's notes.
SHARE = 0.35
TEMPERATURE = 2.0


def thinned(network):
    encoder = network.embedders[0].encoder
    encoder.encoder.layer = torch.nn.ModuleList(encoder.encoder.layer[n] for n in KEPT_LAYERS)
    encoder.config.num_hidden_layers = len(KEPT_LAYERS)
    return network


class Distiller(Trainer):
    """Learns the gold labels, and the teacher's word vectors and scores."""

    def __init__(self, student, teacher, *arguments, **options):
        super().__init__(student, *arguments, **options)
        self._teacher, self._seen = teacher.eval(), {}
        for module in (student, student.embedders[0], teacher.embedders[0]):
            module.register_forward_hook(lambda module, *seen: self._seen.update({module: seen}))

    def _backward(self, batch):
        student, teacher = self.network, self._teacher
        loss = multitask_loss(student, batch, self.settings)
        (inputs,), heads = self._seen[student]
        with torch.no_grad():
            taught, mask = teacher(inputs), inputs["mask"]
        loss += mse_loss(*(self._seen[each.embedders[0]][1][mask] for each in (student, teacher)))
        for name in heads.keys() - {RELATIONS}:
            both = ((each[name][mask] / TEMPERATURE).log_softmax(1) for each in (heads, taught))
            loss += kl_div(*both, reduction="batchmean", log_target=True)
        loss.backward()
        return loss.item()


def main(out):
    from stages import Stages

    run = Stages([DATA / "public", DATA / "training"]).typed(bundled_model())
    notes = [*run.corpus.documents, *run.extra(0)]
    notes = Random(0).sample(notes, round(SHARE * len(notes)))
    torch.manual_seed(0)
    student, teacher = thinned(load_network(bundled_model())), load_network(bundled_model())
    settings = replace(run.settings, epochs=1, embedder_dropout=False, learning_rate=3e-4)
    trainer = Distiller(student, teacher, settings, notes, augment=run.augment)
    show("tokens learnt from", f"{sum(step.tokens for step in trainer.epoch()):,}")
    out.mkdir()
    save_network(student, replace(read_description(bundled_model()), id=uuid4()), out)
    texts = [note.text for path in (ADAPT, SCORE) for note in notes_in(path)]
    taggers = [Tagger.load(folder, device="cpu") for folder in (bundled_model(), out)]
    slow, quick = (seconds_for(lambda each=each: list(each.tag(texts))) for each in taggers)
    show("tagging speed, against the bundled model", f"{slow / quick:.2f}×")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
