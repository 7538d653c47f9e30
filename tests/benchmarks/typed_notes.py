"""The bundled model, or a named one, on typed notes. `--errors` lists the wrong assertions."""

import json
import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from cner_model import Document, Entity, Tagger
from cner_model.annotations.built_in import CHART_REVIEW, CONCEPTS
from cner_model.annotations.evaluation import Evaluation
from cner_resources import is_typed
from tests.benchmarks.common import (
    CHARTS,
    DATA,
    calibration_error,
    model_named,
    notes_in,
    show,
    validation_notes,
)


def wordings_in(path):
    """Each lists only some of its concepts."""
    return [
        Document(
            record["id"],
            record["text"],
            tuple(
                Entity(each["start"], each["end"], each["label"]).with_attribute(
                    "assertion", each.get("assertion")
                )
                for each in record["expect"]
            ),
            meta={"kind": record["kind"]},
        )
        for record in map(json.loads, path.read_bytes().splitlines())
    ]


def blind_wordings(name):
    """Model-written without sight of the training data, under lines such as "=== KIND.1"."""
    from markup import parsed

    text = Path(__file__).with_name("wordings").joinpath(f"{name}.txt").read_text("utf-8")
    _, *parts = re.split(r"^=== (\S+)\.\d+\n", text, flags=re.MULTILINE)
    return [
        replace(parsed(kind, marked.strip("\n")).within(CONCEPTS), meta={"kind": kind})
        for kind, marked in zip(parts[::2], parts[1::2], strict=True)
    ]


def is_met(wanted, found):
    return any(
        each.overlaps(wanted)
        and each.label == wanted.label
        and wanted.attributes.items() <= each.attributes.items()
        for each in found.entities
    )


def explain(gold, wanted, found):
    said = [
        (each.words(gold.text), each.label, *each.attributes.values(), *each.scores.values())
        for each in found.entities
        if each.overlaps(wanted)
    ]
    around = gold.text[max(0, wanted.start - 70) : wanted.end + 40]
    if "--errors" in sys.argv:
        print("  ", repr(around), [wanted.words(gold.text), *wanted.attributes.values()], said)


def wordings(tagger, name, notes, scheme=CONCEPTS, target=""):
    met, missed = 0, Counter()
    for gold, found in zip(notes, tagger.annotate(notes, scheme=scheme), strict=True):
        for wanted in gold.entities:
            if is_met(wanted, found):
                met += 1
            else:
                missed[gold.meta["kind"]] += 1
                explain(gold, wanted, found)
    total = met + missed.total()
    show(f"{name}: right", f"{met} of {total}, {met / total:.1%}", target)
    for kind, count in missed.most_common():
        show(f"  missed of {kind}", count)


def assertions(pairs):
    """Each problem is judged by the suggested problem that overlaps it most."""
    judged = []
    for gold, found in pairs:
        problems = [each for each in found.entities if each.label == "problem"]
        for wanted in (each for each in gold.entities if each.label == "problem"):
            if near := [each for each in problems if each.overlaps(wanted)]:
                best = max(near, key=lambda e: min(e.end, wanted.end) - max(e.start, wanted.start))
                judged.append({wanted.assertion, best.assertion})
                if len(judged[-1]) > 1:
                    explain(gold, wanted, found)
    wrong, swapped = sum(len(each) > 1 for each in judged), judged.count({"present", "absent"})
    show(f"  assertion wrong, of {len(judged):,} problems", f"{wrong / len(judged):.2%}", "≤ 4%")
    show("  present and absent swapped", f"{swapped / len(judged):.2%}", "≤ 1%")


def charts(tagger, name, notes):
    import calibration

    def tagged(scheme):
        golds = [note.within(scheme) for note in notes]
        return Evaluation(zip(golds, tagger.annotate(notes, scheme=scheme), strict=True))

    concepts, whole = tagged(CONCEPTS), tagged(CHART_REVIEW)
    show(f"{name}: exact F1 of the three labels", f"{100 * concepts.f1:.2f}", "≥ 89")
    show("  overlap F1", f"{100 * concepts.overlap.micro.f1:.2f}")
    for label, counts in whole.exact.labels.items():
        show(f"  exact F1 of {label}", f"{100 * counts.f1:.1f}")
    assertions(concepts.pairs)
    uses = whole.attributes["use"]
    show("  use right, on exactly matched treatments", f"{100 * uses.micro.recall:.2f}", "≥ 88")
    for value, counts in (whole.attributes["assertion"].labels | uses.labels).items():
        show(f"    F1 of {value} ({counts.tp + counts.fn})", f"{100 * counts.f1:.1f}")
    show("  detail F1, with both ends exact", f"{100 * whole.relations.micro.f1:.2f}", "≥ 80")
    sure = [(score >= 0.7, right) for score, right in calibration.values("assertion", whole.pairs)]
    marked = f"{sure.count((False, False))} wrong, {sure.count((False, True))} right"
    show(f"  assertions marked as doubtful ({sure.count((True, False))} wrong are not)", marked)
    for what, judged in {
        "the three labels": calibration.spans(concepts.pairs),
        "all spans": calibration.spans(whole.pairs),
        "assertions": calibration.values("assertion", whole.pairs),
        "use": calibration.values("use", whole.pairs),
        "details": calibration.relations(whole.pairs),
    }.items():
        show(f"  calibration error of {what}", f"{calibration_error(judged):.3f}", "≤ 0.04")


def contrasts(tagger):
    from contrasts import Contrasts

    generator = Contrasts([DATA / "public/lexicons"])
    for name, held_out in (("trained", False), ("held-out", True)):
        pairs = generator.pairs(600, seed=1000, held_out=held_out)
        deciding = [
            Document(
                note.id,
                note.text,
                tuple(
                    each
                    for each in note.entities
                    if (each.words(note.text), each.attributes)
                    not in [(e.words(other.text), e.attributes) for e in other.entities]
                ),
                meta=note.meta,
            )
            for pair in pairs
            for note, other in (pair, pair[::-1])
        ]
        wordings(tagger, f"contrasts in {name} layouts and cues", deciding, CHART_REVIEW)


def main():
    tagger = Tagger.load(model_named(), device="cpu")
    wordings(
        tagger, "wordings.jsonl", wordings_in(DATA.parent / "cases/wordings.jsonl"), target="≥ 95%"
    )
    for name in ("blind-a", "blind-b"):
        wordings(tagger, name, blind_wordings(name))
    charts(tagger, "charts.jsonl", notes_in(CHARTS))
    prose = [n for n in validation_notes() if n.known == CHART_REVIEW.known and not is_typed(n.id)]
    charts(tagger, f"{len(prose)} held-out notes of prose", prose)
    contrasts(tagger)


if __name__ == "__main__":
    main()
