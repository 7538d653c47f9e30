"""What `cner train` gains with its defaults, what it costs, and what it forgets."""

from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from cner_model import Tagger
from cner_model.annotations import scoring
from cner_resources import bundled_model
from tests.benchmarks.common import (
    ADAPT,
    CNER,
    SCORE,
    calibration_error,
    cost_of,
    f1,
    notes_in,
    pairs,
    show,
    validation_notes,
)
from tests.benchmarks.model import judged


def figures(folder, notes, general):
    tagger = Tagger.load(folder, device="cpu")
    scored, held_out = pairs(tagger, notes), pairs(tagger, general)
    assertions = scoring.attribute_score("assertion", held_out)
    return {
        "exact F1": f1(scored),
        "absent F1": 100 * scoring.attribute_score("assertion", scored).micro.f1,
        "expected calibration error, in points": 100 * calibration_error(judged(scored).T),
        "exact F1 on the validation share": f1(held_out),
        "absent F1 on that share": 100 * assertions.labels["absent"].f1,
        "assertion accuracy on that share": 100 * assertions.micro.recall,
    }


def main(scratch):
    notes, general = notes_in(SCORE), validation_notes()
    before = figures(bundled_model(), notes, general)
    (scratch / "ten.jsonl").write_bytes(b"".join(ADAPT.read_bytes().splitlines(True)[:10]))
    for count, source in ((50, ADAPT), (10, scratch / "ten.jsonl")):
        runs = []
        for seed in range(3):
            out = scratch / f"{count}-{seed}"
            cost = cost_of(*CNER, "train", source, "--out", out, "--seed", seed)
            runs.append(figures(out, notes, general))
            spent = f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB"
            show(f"{count} notes, seed {seed}: exact F1 {runs[-1]['exact F1']:.2f}", spent)
        for name, was in before.items():
            show(f"{count} notes, mean: {name}", f"{was:.2f} → {fmean(r[name] for r in runs):.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
