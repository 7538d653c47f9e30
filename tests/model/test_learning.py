"""Fine-tuning with its defaults, from the bundled model, as `cner train` plans it."""

from dataclasses import replace
from itertools import cycle, islice

import pytest
import torch
from msgspec.structs import replace as changed

import cner_desktop
from cner_desktop.jobs.training.plans import fine_tuning_settings
from cner_model import Document, Tagger
from cner_model.annotations.built_in import CONCEPTS
from cner_model.annotations.schemes import Known
from cner_model.description import read_description
from cner_model.heads import TAGS, layer_head
from cner_model.network.storage import load_network
from cner_model.runtime.eager import EagerEngine, suggested
from cner_model.runtime.predictor import Predictor
from cner_model.training.adapting.calibration import calibrated_on, fitted_line, spans
from cner_model.training.adapting.start import starting_point
from cner_model.training.corpus import Corpus
from cner_model.training.ensembles import train_model
from cner_model.training.examples import examples
from cner_model.training.job import Run
from cner_model.training.loss import multitask_loss
from cner_model.training.run import teach
from cner_resources import bundled_model
from tests.notes import marked

DRUGS = ("aspirin", "metformin", "lisinopril", "warfarin", "sertraline", "omeprazole")
AIDS = ("cane", "walker", "wheelchair", "crutch", "hearing aid", "rollator")
PEOPLE = ("daughter", "son", "wife", "neighbour", "niece", "brother")


@pytest.fixture(scope="module")
def bundled():
    return load_network(bundled_model())


@pytest.fixture
def learn(bundled):
    """Without saving. Gives the start of the run, and a function that tags a text."""

    def run(notes, *, known=None, **changes):
        corpus = Corpus.of([replace(note, known=known) for note in notes])
        settings = changed(fine_tuning_settings(bundled_model(), corpus), **changes)
        job = Run(corpus=corpus, start=bundled_model(), settings=settings, device="cpu")
        start = starting_point(job, "m", loaded=bundled)
        description = teach(job, start)

        def tag(text, scheme=None, parts=2):
            scheme = scheme or description.default_scheme
            (found,) = Predictor(description, EagerEngine(start.network))(
                [text], wanted=scheme.known
            )
            kept = Document("n", text, *found).within(scheme).entities
            return [
                (each.words(text), each.label, *each.attributes.values())[:parts] for each in kept
            ]

        return start, tag

    return run


def visits():
    return [
        marked(
            f"n{number}",
            f"Denies [chest pain|problem|assertion=absent]. Has [gout|problem|assertion=present]. "
            f"Takes [{DRUGS[number]}|treatment].\n"
            f"Uses a [{aid}|aid|owned=yes|@a] given by her [{PEOPLE[number]}|helper|gave>a].\n"
            f"She would like a [{AIDS[number - 2]}|aid|owned=no]. [ECG|test] was done.",
        )
        for number, aid in enumerate(AIDS[:5])
    ]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    return cner_desktop.train(visits(), tmp_path_factory.mktemp("taught") / "model")


def test_a_new_label_attribute_and_relation_are_suggested_after_five_notes(taught, cner, tmp_path):
    text = "No fever.\nHe uses a scooter given by his brother.\nHe would like a stairlift."
    (tmp_path / "unseen.txt").write_text(text)
    cner("tag", tmp_path / "unseen.txt", "--model", taught.folder, "--out", tmp_path / "out.jsonl")
    (note,) = cner_desktop.read(tmp_path / "out.jsonl")
    assert [(each.words(text), each.label, dict(each.attributes)) for each in note.entities] == [
        ("fever", "problem", {"assertion": "absent"}),
        ("scooter", "aid", {"owned": "yes"}),
        ("brother", "helper", {}),
        ("stairlift", "aid", {"owned": "no"}),
    ]
    assert [(r.source.words(text), r.type, r.target.words(text)) for r in note.relations] == [
        ("brother", "gave", "scooter")
    ]


def test_what_the_notes_cannot_improve_on_stays_as_it_was(taught):
    assert "What the model knew already is unchanged" in taught.remarks[0]
    old, new = (load_network(each).state_dict() for each in (bundled_model(), taught.folder))
    assert all(weights.equal(new[name]) for name, weights in old.items())
    assert TAGS not in read_description(taught.folder).heads.corrected


def test_a_second_round_adds_to_the_first_and_follows_a_renamed_label(taught):
    notes = [
        marked(f"n{n}", f"Her [{who}|carer] visits on [{day}|day].")
        for n, (who, day) in enumerate(zip(PEOPLE, ("Monday", "Friday", "Sunday") * 2, strict=True))
    ]
    corpus = Corpus.of([*(note.relabelled({"helper": "carer"}) for note in visits()), *notes])
    settings = fine_tuning_settings(taught.folder, corpus)
    run = Run(corpus=corpus, start=taught.folder, settings=settings, renamed={"helper": "carer"})
    start = starting_point(run, "m")
    text = "Uses a cane given by her son.\nHer niece visits on Tuesday."
    (note,) = suggested(start.network, teach(run, start), [Document("n", text)])
    found = {(each.words(text), each.label) for each in note.entities}
    assert {("cane", "aid"), ("son", "carer"), ("Tuesday", "day")} <= found
    assert ("son", "cane") in {(r.source.words(text), r.target.words(text)) for r in note.relations}


def test_another_scheme_is_all_that_is_suggested_and_its_nested_labels_are_both_learnt(learn):
    parts = zip(cycle(("left", "right")), ("arm", "knee", "hip", "eye", "foot", "hand"))
    notes = [marked(part, f"Pain in the [[{side}|side] {part}|site].") for side, part in parts]
    _, tag = learn(notes)
    assert tag("Fever. Pain in the left ankle.") == [("left", "side"), ("left ankle", "site")]
    assert ("Fever", "problem") in tag("Fever. Pain in the left ankle.", CONCEPTS)


def test_known_labels_are_learnt_inside_one_another(learn):
    tests = ("creatinine", "troponin", "sodium", "glucose", "lactate", "bilirubin")
    _, tag = learn([marked(t, f"She has [elevated [{t}|test]|problem] today.") for t in tests])
    assert tag("He has elevated lipase today.") == [
        ("elevated lipase", "problem"),
        ("lipase", "test"),
    ]


def test_a_new_label_takes_over_words_that_an_old_one_had(learn):
    text = "Has [gout|problem]. Takes [{}|drug] daily. Had [surgery|treatment] and an [ECG|test]."
    _, tag = learn([marked(drug, text.format(drug)) for drug in DRUGS[:5]])
    assert tag("Takes ibuprofen daily. Had a colectomy.") == [
        ("ibuprofen", "drug"),
        ("a colectomy", "treatment"),
    ]


def test_a_label_that_takes_over_problems_has_their_assertion_and_gives_them_back(learn):
    text = "Has [gout|problem|assertion=present]. Reports [{}|symptom|assertion=present] today."
    symptoms = ("nausea", "chest pain", "cough", "dizziness", "back pain")
    _, tag = learn(
        [marked(each, text.format(each)) for each in symptoms],
        known=CONCEPTS.known | Known(frozenset({"symptom"})),
    )
    assert tag("Denies chest pain today.", parts=3) == [("chest pain", "symptom", "absent")]
    assert tag("Denies chest pain today.", CONCEPTS) == [("chest pain", "problem")]


def test_labels_that_were_offered_and_never_used_are_no_longer_suggested(learn):
    text = "Has gout, asthma and fever. Takes aspirin and warfarin. Uses a [{}|aid]."
    known = CONCEPTS.known | Known(frozenset({"aid"}))
    start, tag = learn([marked(aid, text.format(aid)) for aid in AIDS[:5]], known=known)
    assert tag("Has migraine. Uses a rollator.", start.description.scheme) == [("rollator", "aid")]


@pytest.mark.parametrize("times", [1, 12], ids=["corrected", "learnt anew"])
def test_other_rules_for_a_known_label_are_learnt(times, learn):
    problems = cycle(
        ("rash", "dry cough", "headache", "high fever", "lump", "heart murmur", "tremor")
    )
    lines = (f"She has a [{each}|problem]." for each in problems)
    notes = [marked(f"n{n}", "\n".join(islice(lines, 2 * times))) for n in range(5)]
    start, tag = learn(notes)
    assert tag("He has a sore throat.") == [("sore throat", "problem")]
    assert start.description.heads.retired == ("problem",) * (times > 1)


def test_a_note_without_a_new_label_does_not_teach_its_absence(bundled):
    corpus = Corpus.of(visits())
    run = Run(
        corpus=corpus, start=bundled_model(), settings=fine_tuning_settings(bundled_model(), corpus)
    )
    network = starting_point(run, "m", loaded=bundled).network
    older = replace(marked("n", "Uses a [cane|treatment] and a walker."), known=CONCEPTS.known)
    moved = []
    for note in (older, replace(older, known=corpus.known)):
        loss = multitask_loss(network, list(examples(note, network)), run.settings)
        (gradient,) = torch.autograd.grad(loss, network.adapter.parts[layer_head(0)].weight)
        moved.append(bool(gradient.any()))
    assert moved == [False, True]


def test_held_out_notes_calibrate_the_scores_and_change_no_span(bundled, sample_notes):
    # This user agrees with only half of what the model finds.
    notes = [
        note.mapped(lambda each: each if each.start % 2 else None) for note in sample_notes[:4]
    ]
    notes = [replace(note, known=CONCEPTS.known) for note in notes]
    old = read_description(bundled_model())
    new = changed(old, calibration=calibrated_on(bundled, old, notes))
    before, after = (
        [each.within(CONCEPTS) for each in suggested(bundled, d, notes)] for d in (old, new)
    )
    assert [[e.key for e in each.entities] for each in before] == [
        [e.key for e in each.entities] for each in after
    ]
    gaps = [
        abs(sum(score - right for score, right in judged) / len(judged))
        for judged in (
            list(spans(list(zip(notes, found, strict=True)))) for found in (before, after)
        )
    ]
    assert gaps[1] < 0.05 < 0.3 < gaps[0]
    assert (
        calibrated_on(bundled, old, [marked("n", "A [rash|problem].")]).slope
        == old.calibration.slope
    )


def test_the_fitted_line_is_scikit_learns():
    from sklearn.linear_model import LogisticRegression

    scores = torch.linspace(0.05, 0.95, 60)
    right = [number % 3 == 0 or number > 40 for number in range(60)]
    theirs = LogisticRegression(C=1e9, tol=1e-8).fit(scores.logit()[:, None], right)
    _, ours = fitted_line(list(zip(scores.tolist(), right, strict=True)), pull=1e-9)
    assert ours == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=2e-3)


def test_a_rate_for_the_other_layers_tunes_them_too(tiny_model, tmp_path):
    cner_desktop.train(
        visits(), tmp_path / "m", start_from=tiny_model, settings={"learning_rate": 0.01}
    )
    old, new = (load_network(each) for each in (tiny_model, tmp_path / "m"))
    assert not old.attention.dense.weight.equal(new.attention.dense.weight)
    assert not old.embedders[0].shapes.weight.equal(new.embedders[0].shapes.weight)
    assert "aid" in Tagger.load(tmp_path / "m").labels


def test_a_new_network_and_its_ensemble_learn_nested_spans(small_run, tmp_path):
    notes = [marked("n", "In the [[left|side] arm|site] today.\n" * 20)]
    changes = {"optimiser": "adam", "learning_rate": 0.05, "adapter_learning_rate": 0.01}
    run = small_run(notes=notes, epochs=8, batch_size=2, validation_share=0, **changes)
    train_model(run, tmp_path / "m", seeds=[1, 2])
    found = Tagger.load(tmp_path / "m")("In the left arm today.").entities
    assert [each[:3] for each in found] == [(7, 11, "side"), (7, 15, "site")]
