"""Whether "most useful first" teaches more than random order, for the same reading.

Each order gets the same number of characters of adapt.jsonl, and is scored on score.jsonl.
"""

from dataclasses import replace
from itertools import accumulate
from random import Random

from msgspec.structs import replace as changed

from cner_desktop.jobs.training.plans import fine_tuning_settings
from cner_desktop.jobs.training.running import replay_notes
from cner_desktop.project.review.review_order import Candidate, by_benefit
from cner_desktop.research.experiments import spread
from cner_model import Tagger
from cner_model.training.adapting.start import starting_point
from cner_model.training.corpus import Corpus
from cner_model.training.job import Run
from cner_model.training.run import teach, validate
from cner_resources import bundled_model
from tests.benchmarks.common import ADAPT, SCORE, notes_in, show

SHARE_READ = 0.2


def f1_after(order, budget, seed, testing):
    read = accumulate(len(note.text) for note in order)
    notes = []
    for note, total in zip(order, read, strict=True):
        # The last note is cut at the budget, so that neither order reads more.
        if (room := budget - total + len(note.text)) > 0:
            spans = tuple(span for span in note.entities if span.end <= room)
            notes.append(replace(note, text=note.text[:room], entities=spans))
    corpus = Corpus.of(notes)
    settings = changed(fine_tuning_settings(bundled_model(), corpus), seed=seed)
    replayed = replay_notes(corpus, settings, {})
    run = Run(corpus=corpus, start=bundled_model(), settings=settings, replayed=replayed)
    start = starting_point(run, "")
    return validate(start.network, teach(run, start), testing)


def main():
    notes, testing = notes_in(ADAPT), notes_in(SCORE)
    found = Tagger.load(bundled_model(), device="cpu").tag(note.text for note in notes)
    candidates = {
        number: Candidate.of(notes[number].text, ((s.start, s.end, s.score) for s in spans))
        for number, spans in enumerate(found)
    }
    ranked = [notes[number] for number in by_benefit(candidates)]
    budget = round(SHARE_READ * sum(len(note.text) for note in notes))
    for name in ("most useful first", "random"):
        orders = [
            ranked if name != "random" else Random(n).sample(notes, len(notes)) for n in range(3)
        ]
        scores = [f1_after(order, budget, seed, testing) for seed, order in enumerate(orders)]
        show(f"exact F1 after {SHARE_READ:.0%} of the text, {name}", spread(scores))


if __name__ == "__main__":
    main()
