"""Counts, intervals and confusion tables."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from cner_desktop.project.team.agreement import measure_agreement
from cner_desktop.project.team.agreement.tally import cohens_kappa
from cner_desktop.project.team.corpus_report import corpus_report
from cner_model import Document, Entity, Relation
from cner_model.annotations.bootstrap import kappa_interval
from tests.project.helpers import add

TEXT = "rash gout cold mole cyst wart"


def word(number, label="problem", **attributes):
    return Entity(5 * number, 5 * number + 4, label, attributes)


def test_each_difference_has_its_cell_and_its_example(project):
    rash, gout, cold = word(0, assertion="present"), word(1), word(2)
    ours = (rash, gout, cold, word(3), word(4))
    links = (Relation("near", rash, gout), Relation("near", gout, rash), Relation("by", rash, cold))
    add(project, Document("n", TEXT, ours, links[::2]))
    denied = word(0, assertion="absent")
    theirs = (denied, gout, word(2, "test"), word(3).moved(15, 18), word(5))
    add(project, Document("n", TEXT, theirs, (links[1],)), annotator="ben")
    tables = measure_agreement(project).pooled.confusion
    assert {
        topic.title: {cell: [hit.words for hit in hits] for cell, hits in table.examples.items()}
        for topic, table in tables.items()
    } == {
        "Spans": {
            ("problem", "problem"): ["rash", "gout"],
            ("problem", "test"): ["cold"],
            ("problem", "(other edges)"): ["mole"],
            ("problem", "(not marked)"): ["cyst"],
            ("(not marked)", "problem"): ["wart"],
        },
        "Attribute: assertion": {("present", "absent"): ["rash"]},
        "Relations": {("near", "(reversed)"): ["rash"], ("by", "(other ends)"): ["rash"]},
    }


def test_counts_and_intervals_follow_the_notes(project, cner):
    ours = Document("", TEXT, (word(0, assertion="present"), word(1)))
    theirs = Document("", TEXT, (word(0, assertion="absent"),))
    add(project, *(replace(ours, id=f"n{n}") for n in range(8)))
    add(project, *(replace(theirs if n < 2 else ours, id=f"n{n}") for n in range(4)), annotator="b")
    assert {each.interval for each in measure_agreement(project).pooled.measures} == {None}
    add(project, *(replace(ours, id=f"n{n}") for n in range(4, 8)), annotator="b")
    found = json.loads(cner("agreement", project.path, "--json").stdout)["overall"]
    by_name = {(each["of"], each["measure"]): each for each in found["measures"]}
    spans, share = by_name["spans", "exact F1"], by_name["attribute", "share"]
    assert (spans["agreed"], spans["differed"], spans["value"]) == (14, 2, found["exact_f1"])
    assert (share["agreed"], share["differed"], share["value"]) == (6, 2, 0.75)
    # The binomial's, of 8 at 0.75.
    assert share["interval"] == [pytest.approx(0.44, abs=0.07), 1.0]
    assert found["confusion"][1]["cells"][1]["examples"][0] == {"note": "n0", "start": 0, "end": 4}
    printed = " ".join(cner("agreement", project.path, "--confusion").stdout.split())
    assert "Attribute: assertion present absent 2 n0 0-4" in printed
    assert "second across) absent present present 2 6" in printed


def test_free_text_is_counted_and_never_quoted(project):
    for who, remark in (("ana", "told Zebedee 123"), ("ben", "told Zebedee 456")):
        add(project, Document("n", TEXT, (word(0, remark=remark),)), annotator=who)
    measured = measure_agreement(project)
    assert "Zebedee" not in json.dumps(measured.as_dict()) + corpus_report(project)
    assert len(measured.pooled.confusion["attribute", "remark"].differences) == 1


def test_kappas_interval_matches_plain_resampling():
    random = np.random.default_rng(1)
    notes = [
        Counter({pair: int(random.integers(most)) for pair, most in weights.items()})
        for weights in [{("a", "a"): 20, ("a", "b"): 4, ("b", "b"): 8, ("c", "a"): 3}] * 12
    ]
    drawn = random.integers(12, size=(1000, 12))
    kappas = [cohens_kappa(sum((notes[n] for n in draw), Counter())) for draw in drawn]
    assert kappa_interval(notes) == pytest.approx(np.percentile(kappas, (2.5, 97.5)), abs=0.02)
    assert kappa_interval([{("a", "a"): 3}] * 5) is None
