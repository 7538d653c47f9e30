"""A GPU's failures are played by a hook on the CPU."""

import sys
import time

import pytest
import torch

from cner_desktop.jobs.child import Job
from cner_model.description import read_description
from cner_model.network.storage import load_network
from cner_model.runtime.eager import EagerEngine, failures_of
from cner_model.runtime.predictor import Predictor
from cner_model.settings import TrainingSettings
from cner_model.training.corpus import Corpus
from cner_model.training.loop import Trainer


def with_room_for(passages, folder):
    def check(network, inputs):
        if len(inputs[0]["mask"]) > passages:
            raise torch.OutOfMemoryError

    network = load_network(folder)
    network.register_forward_pre_hook(check)
    return network


def test_tagging_goes_on_in_smaller_batches(tiny_model, sample_notes):
    roomy, cramped = (
        Predictor(read_description(tiny_model), EagerEngine(with_room_for(room, tiny_model)))(
            [sample_notes[0].text]
        )[0].entities
        for room in (1000, 2)
    )
    assert [span.key for span in cramped] == [span.key for span in roomy] != []


def test_training_goes_on_in_smaller_batches(tiny_model, sample_notes):
    notes, settings = Corpus.of(sample_notes[:1]).documents, TrainingSettings(batch_size=16)
    roomy, cramped = (
        next(Trainer(with_room_for(room, tiny_model), settings, notes).epoch()) for room in (16, 3)
    )
    assert (cramped.tokens, cramped.loss) == (roomy.tokens, pytest.approx(roomy.loss, rel=0.3))


def lose_the_gpu(link):
    with failures_of(torch.device("cuda")):
        raise RuntimeError("CUDA error: unspecified launch failure")


def want_too_much(link):
    with failures_of(torch.device("cpu")):
        torch.empty(sys.maxsize // 64)


@pytest.mark.parametrize(
    ("work", "message"), [("lose_the_gpu", "The GPU failed"), ("want_too_much", "out of memory")]
)
def test_a_worker_that_fails_so_may_be_retried(work, message):
    job = Job(f"tests.model.test_devices:{work}")
    while not (heard := list(job.messages())):
        time.sleep(0.05)
    job.stop()
    assert (message in heard[0].message, heard[0].may_retry) == (True, True)


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_a_gpu_trains(tiny_model, sample_notes):
    settings = TrainingSettings(epochs=6, learning_rate=0.01)
    trainer = Trainer(load_network(tiny_model).cuda(), settings, Corpus.of(sample_notes).documents)
    losses = [sum(step.loss for step in trainer.epoch()) for _ in range(settings.epochs)]
    assert losses[-1] < losses[0]
