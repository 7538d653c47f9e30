"""The bundled model on typed notes. Its figures are measured by the benchmarks."""

import json
from dataclasses import replace

import pytest

from cner_desktop.formats import Report
from cner_desktop.jobs.training.comparison import compare
from cner_desktop.jobs.training.notes import notes_at
from cner_model import Tagger
from cner_model.annotations.built_in import CHART_REVIEW, CONCEPTS
from cner_resources import bundled_model
from markup import parsed


@pytest.fixture(scope="module")
def bundled():
    return Tagger.load(bundled_model(), device="cpu")


def said(note):
    spans = [(each.words(note.text), each.label, each.attributes) for each in note.entities]
    return spans, [each.key for each in note.relations]


@pytest.mark.parametrize(
    "marked",
    [
        "{A Fever}: No  {P Cough}: Yes",
        "[ ] {A Vomiting}\n[x] {P Headache}",
        "{A Asthma} ☐ Yes ☒ No\n{P Eczema} ☒ Yes ☐ No",
        "\tYes\tNo\n{P Diabetes}\tX\t\n{A Stroke}\t\tX",
        "{P Type 2 diabetes without complications}, {P hypertension}",
        "{P Her cough} has not yet resolved.",
        "No change in {P the effusion}.",
        "Mother reports that the child has {P a fever}.",
        "Family history:\n{F Colon cancer}\nProblem list:\n{P Gout}",
        "PMH: {P T2DM}, {P HFpEF}. {T LVEF} {v 55%}.",
        "{P Mixed hyperlipidemia} E78.2, noted 12 Sep 2024",
        "{G rivaroxaban (XARELTO)} {d 20 mg} {r by mouth} {f daily}",
        "Quit {S atorvastatin} in May.",
        "Allergies: {Y lisinopril}",
        "Gave {d> 2 g} {G ceftriaxone}. {T Sodium} {v 131 mmol/L} (135-145).",
    ],
)
def test_it_says_what_the_note_says(bundled, marked):
    gold = parsed("n", marked)
    assert said(bundled(gold.text, scheme=CHART_REVIEW)) == said(gold)
    assert said(bundled(gold.text)) == said(gold.within(CONCEPTS))


@pytest.mark.parametrize(
    ("heading", "assertion"),
    [
        ("The patient denies:", "absent"),
        ("The patient reports:", "present"),
        ("Family history", "associated_with_someone_else"),
    ],
)
def test_a_heading_governs_a_list_of_many_passages(bundled, heading, assertion):
    problems = ["migraine", "asthma", "chest pain", "depression", "seizures", "hearing loss"] * 40
    note = bundled("\n- ".join([heading, *problems]))
    assert [each.assertion for each in note.entities] == [assertion] * len(problems)


def test_it_knows_the_wordings_that_trouble_other_tools(bundled, shared):
    lines = (shared / "cases/wordings.jsonl").read_bytes().splitlines()
    met = []
    for case in map(json.loads, lines):
        spans = next(bundled.tag([case["text"]]))
        for wanted in case["expect"]:
            near = [s for s in spans if s.start < wanted["end"] and wanted["start"] < s.end]
            met.append(
                (wanted["label"], wanted.get("assertion")) in [(s.label, s.assertion) for s in near]
            )
    assert sum(met) >= 0.95 * len(met)


def test_labels_that_a_corpus_lacks_are_no_mistakes_in_a_comparison():
    notes = [parsed(f"n{n}", f"Takes {{G aspirin}} {n + 80} mg daily.") for n in range(4)]
    notes = [replace(note.within(CONCEPTS), known=None) for note in notes]
    split = notes_at(notes, Report(), hold_out=0.5).split
    comparison = compare(bundled_model(), bundled_model(), split, {})
    assert (list(comparison.labels), comparison.overall.new) == (["treatment"], 1)
