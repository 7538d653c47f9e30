"""What `cner train` learns with its defaults, what it keeps, and what that costs.

Name any of its parts. `--seeds=N` sets their number, and `--release=DIR` also times a checkout of
another release.
"""

import os
import sys
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import cner_desktop
from cner_model import Relation, Scheme, Tagger
from cner_model.annotations.evaluation import Evaluation
from cner_model.training.adapting import calibration
from cner_resources import bundled_model
from tests.benchmarks.common import (
    ADAPT,
    CNER,
    DATA,
    SCORE,
    calibration_error,
    cost_of,
    notes_in,
    show,
)
from tests.benchmarks.corpora import invented, maccrobat, with_dates
from tests.benchmarks.typed_notes import is_met, wordings_in

OPTIONS = dict(each[2:].split("=") for each in sys.argv[1:] if each.startswith("--"))
SEEDS = int(OPTIONS.get("seeds", 3))


def tuned(scratch, name, notes, figures, *, seeds=SEEDS, is_timed=False):
    """Shows the mean over seeds of what `figures` gives for each model."""
    source, runs = scratch / f"{name} {len(notes)}.jsonl", []
    cner_desktop.write([replace(note, kept={}) for note in notes], source)
    for seed in range(seeds):
        out = source.with_suffix(f".{seed}")
        cost = cost_of(*CNER, "train", source, "--out", out, "--seed", seed)
        spent = {"seconds": cost.seconds, "megabytes": cost.megabytes}
        runs.append(figures(Tagger.load(out, device="cpu")) | spent)
    for measure in runs[0]:
        each = [run[measure] for run in runs]
        show(
            f"{name}, {len(notes)} notes: {measure}",
            f"{fmean(each):.2f}",
            " ".join(f"{v:.1f}" for v in each),
        )
    if is_timed and (release := OPTIONS.get("release")):
        paths = os.pathsep.join(str(Path(release) / each) for each in (".", "model", "resources"))
        old = "env", f"PYTHONPATH={paths}", sys.executable, "-P", *CNER[1:]
        seconds = cost_of(*old, "train", source, "--out", source.with_suffix(".old")).seconds
        share = fmean(run["seconds"] for run in runs) / seconds
        show(f"  against that release's {seconds:.0f} s", f"{share:.2f}×", "≤ 0.5×")


def judged(tagger, notes):
    return Evaluation(zip(notes, tagger.annotate(notes), strict=True))


def linked_to_the_nearest(note, kinds):
    """`kinds` has the relation type for each permitted pair of labels."""
    relations = []
    for source in note.entities:
        permitted = (e for e in note.entities if e != source and (source.label, e.label) in kinds)
        gaps = ((max(e.start - source.end, source.start - e.end), e.key, e) for e in permitted)
        for *_, target in sorted(gaps)[:1]:
            relations.append(Relation(kinds[source.label, target.label], source, target))
    return replace(note, relations=tuple(relations))


def nearest_neighbours(pairs, training):
    """The better of two rules: any pair that the scheme permits, or only those met in training."""
    relations = [each for note in training for each in note.relations]
    types = Counter(each.type for each in relations)
    met = Counter(((each.source.label, each.target.label), each.type) for each in relations)
    seen = dict(pair for pair, _ in reversed(met.most_common()))
    scheme = sorted(Scheme.used_by((), relations).relations, key=lambda kind: types[kind.name])
    permitted = {(a, b): kind.name for kind in scheme for a in kind.sources for b in kind.targets}
    return max(
        Evaluation(
            (gold, linked_to_the_nearest(found, kinds)) for gold, found in pairs
        ).relations.micro.f1
        for kinds in (seen, permitted | seen)
    )


def own_scheme(scratch, name, notes, testing, **options):
    def figures(tagger):
        scored = judged(tagger, testing)
        shares = {
            "exact F1": scored.f1,
            "calibration error": calibration_error(calibration.spans(scored.pairs)),
            "relation F1": scored.relations.micro.f1,
            "relation F1 by nearest neighbour": nearest_neighbours(scored.pairs, notes),
            **{
                f"{a} F1": each.micro.f1
                for a, each in scored.attributes.items()
                if tagger.scheme.attribute(a)
            },
        }
        return {measure: 100 * each for measure, each in shares.items()}

    tuned(scratch, name, notes, figures, **options)


def another_scheme(scratch):
    notes = maccrobat()
    for count in (10, 50):
        own_scheme(scratch, "MACCROBAT", notes[:count], notes[-50:], is_timed=count == 50)


def other_kinds(scratch):
    for name in ("pathology", "social"):
        notes = invented(name)
        for count in (10, 50):
            own_scheme(scratch, name, notes[:count], notes[50:], seeds=1)


def kept(tagger):
    wordings = wordings_in(DATA.parent / "cases/wordings.jsonl")
    pairs = zip(wordings, tagger.annotate(wordings), strict=True)
    scored = judged(tagger, notes_in(SCORE))
    old = sum(
        (scored.exact.labels[each] for each in ("test", "treatment")),
        scored.exact.labels["problem"],
    )
    return {
        "exact F1 on score.jsonl": 100 * old.f1,
        "wordings right, %": 100
        * fmean(is_met(e, found) for gold, found in pairs for e in gold.entities),
    }


def added_label(scratch):
    notes = with_dates()

    def figures(tagger):
        dates = judged(tagger, notes[-50:]).overlap.labels["Date"]
        return {"overlap F1 of Date": 100 * dates.f1} | kept(tagger)

    for count in (5, 10):
        tuned(scratch, "Date", notes[:count], figures)


def more_of_the_same(scratch):
    for measure, value in kept(Tagger.load(bundled_model(), device="cpu")).items():
        show(f"the bundled model: {measure}", f"{value:.2f}")
    for count in (10, 50):
        tuned(scratch, "adapt.jsonl", notes_in(ADAPT)[:count], kept, is_timed=count == 50)


PARTS = {
    each.__name__: each for each in (another_scheme, other_kinds, added_label, more_of_the_same)
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", cner_desktop.CnerWarning)
    for part in [each for each in sys.argv[1:] if not each.startswith("--")] or PARTS:
        with TemporaryDirectory() as folder:
            PARTS[part](Path(folder))
