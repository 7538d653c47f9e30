"""Tests Yang's claim that the discovery task raises recall, with a frozen small encoder."""

import torch

from cner_desktop.formats.reports.markdown import markdown_table
from cner_desktop.research.experiments import MEASURES, spread
from cner_model.annotations.bootstrap import paired_difference
from cner_model.annotations.scoring import Counts, exact
from cner_model.runtime.eager import EagerEngine
from cner_model.runtime.predictor import Predictor
from cner_model.runtime.voting import vote
from cner_model.settings import overridden
from cner_model.training.adapting.start import starting_point
from cner_model.training.corpus import Corpus
from cner_model.training.job import Run
from cner_model.training.loop import Trainer
from cner_model.training.presets import preset
from tests.benchmarks.common import ADAPT, SCORE, notes_in

SEEDS = range(5)
# Narrower and shorter than the paper's, so that thirty runs fit two cores.
BASE = {
    "embedders.elmo": False,
    "embedders.transformer.frozen": True,
    "residual": True,
    "lstm_width": 64,
    "epochs": 8,
    "batch_size": 16,
    "learning_rate": 0.005,
    "schedule": "linear",
    "validation_share": 0.0,
}
VARIANTS = {
    "Discovery, attention and residual": {},
    "No discovery": {"discovery_weight": 0.0},
    "No residual, as in the paper": {"residual": False},
    "No attention": {"attention_heads": 0},
    "Discovery first, for 2 more epochs": {"discovery_epochs": 2, "epochs": 10},
    "With characters": {"embedders.characters": True},
}


def predictions(changes, corpus, texts, remembered):
    recipe = overridden(preset("yang2019"), BASE | changes)
    torch.manual_seed(recipe.training.seed)
    run = Run(corpus=corpus, start=recipe.network, settings=recipe.training)
    network, description, *_ = starting_point(run, "")
    network.remembered = remembered
    trainer = Trainer(network, recipe.training, corpus.documents)
    while not trainer.is_over:
        list(trainer.epoch())
    found = Predictor(description, EagerEngine(network))(texts)
    return description, [each.entities for each in found]


def main():
    corpus, notes = Corpus.of(notes_in(ADAPT)), notes_in(SCORE)
    texts, remembered, counted = [note.text for note in notes], {}, {}

    def counts(found):
        return [exact(note.entities, spans).micro for note, spans in zip(notes, found, strict=True)]

    for name, changes in VARIANTS.items():
        runs = [predictions(changes | {"seed": seed}, corpus, texts, remembered) for seed in SEEDS]
        counted[name] = [counts(found) for _, found in runs]
        if not changes:
            ballots = zip(texts, *(found for _, found in runs), strict=True)
            voted = [vote(runs[0][0], text, each) for text, *each in ballots]
    counted["The first row's five seeds, voting"] = [counts(voted)]
    rows, first = [], None
    for name, seeds in counted.items():
        totals = [sum(seed, Counts()) for seed in seeds]
        pooled = [sum(note, Counts()) for note in zip(*seeds, strict=True)]
        p_value = f"{paired_difference(first, pooled).p_value:.3f}" if first else ""
        first = first or pooled
        rows.append([name, *(spread([getattr(t, m) for t in totals]) for m in MEASURES), p_value])
    print(markdown_table(["Network", "Exact F1", "Precision", "Recall", "p"], rows))


if __name__ == "__main__":
    main()
