"""A model follows its scheme, in a folder of either format."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from cner_model import Code, Document, Entity, Relation, Scheme, Tagger
from cner_model.annotations.built_in import ASSERTIONS, CONCEPTS
from cner_model.annotations.schemes import Attribute, Label
from cner_model.description import read_description
from cner_model.errors import ModelError
from cner_model.heads import attribute_head
from cner_model.network.growth import grown
from cner_model.network.storage import load_network
from cner_model.runtime.voting import vote
from cner_model.text.segmentation import tokenise
from cner_model.training.corpus import Corpus
from cner_model.training.ensembles import train_model
from cner_model.training.run import train
from cner_resources import bundled_model

(RELEASED,) = (Path(__file__).parents[1] / "released/project-0001").glob("*-files/models/*")
RASH = "Has a rash today."


def stating(*values, label="problem", name="assertion", scheme=None):
    """A note with a line for each value, which the line's first word gives away."""
    text, entities = "", []
    for value in values:
        text += f"{value} rash.\n"
        entities.append(Entity(len(text) - 6, len(text) - 2, label, {name: value}))
    return Document("n", text, tuple(entities), scheme=scheme)


def test_the_bundled_model_suggests_under_concepts_or_only_what_a_scheme_holds():
    tagger = Tagger.load(bundled_model(), device="cpu")
    text, mine = "She denies chest pain. Takes aspirin.", (Entity(0, 3, "mine"),)
    note = tagger(Document("n", text, mine, annotator="ana", patient="7"))
    pain, aspirin = note.entities
    assert (note.id, note.patient, note.annotator, note.is_finished) == ("n", "7", None, False)
    assert (note.scheme, pain.model) == (CONCEPTS, str(tagger.description.id))
    assert (pain.assertion, aspirin.attributes) == ("absent", {})
    assert 0.9 < pain.scores["assertion"] <= 1
    (only,) = tagger(text, scheme=Scheme((Label("problem"),))).entities
    assert (only.key, only.attributes, only.scores) == (pain.key, {}, {})


@pytest.mark.parametrize("tuned", [False, True], ids=["new", "fine-tuned"])
def test_an_assertion_with_a_users_own_values_is_learnt(tuned, small_run, tiny_model, tmp_path):
    own = Attribute("assertion", ("no", "with", "never"), default="with", labels=("finding",))
    scheme = Scheme((Label("finding"),), (own,))
    note = stating(*["no", "with"] * 20, label="finding", scheme=scheme)
    run = small_run(
        notes=[note],
        epochs=6,
        batch_size=2,
        optimiser="adam",
        learning_rate=0.02,
        assertion_weight=1,
        validation_share=0,
        replay=0.3,
    )
    # What is replayed has values that the new head lacks.
    run = replace(run, replayed=Corpus.of([stating("present", "absent")]).documents)
    train(replace(run, start=tiny_model) if tuned else run, tmp_path / "model")
    written = json.loads((tmp_path / "model/model.json").read_text())
    assert written["format"] == 4
    assert written["scheme"]["attributes"][0]["values"] == ["no", "with", "never"]
    found = Tagger.load(tmp_path / "model")("no rash.\nwith rash.\n").entities
    assert [(each.label, each.assertion) for each in found] == [
        ("finding", "no"),
        ("finding", "with"),
    ]


def test_a_head_keeps_what_it_knew_of_the_values_that_stay(tiny_model):
    network = load_network(tiny_model).eval()
    batch = network.batch([tokenise("No chest pain.")])
    before = network(batch)[attribute_head("assertion")]
    values = Attribute("assertion", ("past", "absent", "present"), labels=("problem",))
    scheme = Scheme(network.scheme.labels, (values,))
    after = grown(network, scheme, network.heads).eval()(batch)[attribute_head("assertion")]
    assert torch.allclose(after[:, :, 1:], before[:, :, [1, 0]], atol=1e-5)


@pytest.mark.parametrize(
    ("values", "learnt"),
    [
        (("absent", "present"), ASSERTIONS),
        (("past", "absent"), (*ASSERTIONS, "past")),
        (("yes", "no"), ("no", "yes")),
    ],
)
def test_with_no_scheme_the_values_come_from_the_notes(values, learnt):
    corpus = Corpus.of([stating(*values)])
    assert (corpus.scheme.attribute("assertion").values, corpus.not_learnt) == (learnt, ())


@pytest.mark.parametrize(
    ("note", "reason"),
    [
        (stating("absent", "absent"), "only one value: assertion"),
        (stating("since 2019", "since 2020"), "free text: assertion"),
    ],
)
def test_an_attribute_that_is_not_learnt_is_named(note, reason):
    corpus = Corpus.of([note])
    assert (corpus.scheme.attributes, corpus.documents[0].entities[0].attributes) == ((), {})
    assert [reason in line for line in corpus.not_learnt] == [True]


def test_notes_with_fragments_relations_and_codes_train_and_say_so(small_run, tmp_path):
    pain = Entity.of([(0, 4), (13, 17)], "problem")
    drug = Entity(19, 26, "treatment", codes=(Code("RxNorm", "1191"),))
    entities = (pain, drug, Entity(19, 22, "test"))
    links = (Relation("for", drug, pain), Relation("shows", entities[2], pain))
    note = Document("n", "Back and leg pain: aspirin.", entities, links)
    run = small_run(notes=[note], validation_share=0, restyled_share=1)
    (learnt,) = run.corpus.documents
    assert [each[:2] for each in learnt.entities] == [(0, 4), (13, 17), (19, 22), (19, 26)]
    assert {each.target[:2] for each in learnt.relations} == {(0, 4)}
    assert [(line.split()[0], line.split()[-1]) for line in run.corpus.not_learnt] == [
        (what, "1.") for what in ("Concepts", "Codes,")
    ]
    assert train(run, tmp_path / "model").scheme.label_names == ("problem", "test", "treatment")


def test_members_vote_on_an_attribute():
    ballots = [
        [Entity(0, 4, "problem", {"assertion": value}, score=0.9, scores={"assertion": 0.6})]
        for value in ("present", "absent", "absent")
    ]
    (entity,) = vote(read_description(bundled_model()), "rash", ballots)
    assert (entity.assertion, entity.scores) == ("absent", {"assertion": 0.4})


def ensemble_of_format_1(folder):
    for number in (1, 2):
        shutil.copytree(RELEASED, folder / f"member-{number}")
    written = json.loads((RELEASED / "model.json").read_text())
    changes = {"members": 2, "has_graph": False, "featurisers": []}
    (folder / "model.json").write_text(json.dumps(written | changes))
    return folder


@pytest.mark.parametrize("members", [0, 2])
def test_a_folder_of_format_1_tags_and_fine_tunes_and_is_left_as_it_is(
    members, small_run, tmp_path
):
    old = ensemble_of_format_1(tmp_path / "old") if members else RELEASED
    before = (old / "model.json").read_bytes()
    assert json.loads(before)["format"] == 1
    assert [each[:4] for each in Tagger.load(old)(RASH).entities] == [(4, 10, "problem", {})]
    note = stating("present", "absent", label="sign")
    run = small_run(notes=[note], validation_share=0, assertion_weight=0.2, learning_rate=0.001)
    tuned = train_model(replace(run, start=old), tmp_path / "new")
    assert (tuned.format, tuned.members) == (4, members)
    assert tuned.scheme.label_names == ("problem", "sign")
    assert tuned.scheme.attribute("assertion").labels == ("sign",)
    found = Tagger.load(tmp_path / "new")(RASH, scheme=tuned.scheme)
    assert [each[:3] for each in found.entities] == [(4, 10, "problem")]
    assert (old / "model.json").read_bytes() == before


@pytest.mark.parametrize("load", [Tagger.load, load_network])
def test_a_scheme_that_does_not_fit_the_network_is_refused(load, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    written = json.loads((folder / "model.json").read_text())
    written["scheme"]["attributes"][0]["values"].pop()
    (folder / "model.json").write_text(json.dumps(written))
    with pytest.raises(ModelError, match="damaged"):
        load(folder)
