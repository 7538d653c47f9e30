"""Replays a corpus as a user would meet it, and counts the corrections that each concept needs.

A correction is one error of `cner evaluate`: a span to add, reject, relabel or move, or two if both
its label and its edges are wrong. The model is fine-tuned when the window would offer it, with a
fifth of the notes held out, and the user always takes the new one. Name any of the corpora.
"""

import sys
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cner_desktop
from cner_model import Scheme
from cner_model.annotations.mistakes import MistakeKind, entity_mistakes
from cner_model.text.phrases import PhraseMemory, tally
from tests.benchmarks.common import ADAPT, notes_in, show
from tests.benchmarks.corpora import invented, maccrobat

NOTES, ROUND = 50, 10
CORPORA = {
    "maccrobat": maccrobat,
    "pathology": lambda: invented("pathology"),
    "social": lambda: invented("social"),
    "adapt": lambda: notes_in(ADAPT),
}


def corrections(notes, suggested, *, remembers):
    """For each note."""
    memory, counts = PhraseMemory(), []
    for gold, given in zip(notes, suggested, strict=True):
        shown = memory.revised(given) if remembers else given
        kinds = Counter(each.kind for each in entity_mistakes(gold, shown))
        counts.append(kinds.total() + kinds[MistakeKind.LABEL_AND_EDGES])
        memory.learn(gold.id, tally(gold.text, gold.entities, shown.entities))
    return counts


def retrained(notes, scheme, scratch):
    model, suggested = None, []
    for done in range(0, len(notes), ROUND):
        if done:
            out = scratch / str(done)
            model = cner_desktop.train(notes[:done], out, start_from=model, hold_out=0.2).folder
        suggested += cner_desktop.load(model).annotate(notes[done : done + ROUND], scheme=scheme)
    return suggested


def replay(name, scratch):
    notes = [replace(note, kept={}) for note in CORPORA[name]()[:NOTES]]
    scheme = Scheme.used_by(each for note in notes for each in note.entities)
    fixed = list(cner_desktop.load().annotate(notes, scheme=scheme))
    tuned = retrained(notes, scheme, scratch)
    concepts = [len(note.entities) for note in notes]
    for way, suggested, remembers in (
        ("no learning", fixed, False),
        ("memory", fixed, True),
        ("retraining", tuned, False),
        ("memory and retraining", tuned, True),
    ):
        counts = corrections(notes, suggested, remembers=remembers)
        last = sum(counts[-ROUND:]) / sum(concepts[-ROUND:])
        show(
            f"{name}: corrections a concept, {way}",
            f"{sum(counts) / sum(concepts):.3f}",
            f"last ten: {last:.3f}",
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", cner_desktop.CnerWarning)
    for corpus in sys.argv[1:] or CORPORA:
        with TemporaryDirectory() as folder:
            replay(corpus, Path(folder))
