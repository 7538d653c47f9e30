"""A scheme's attributes and relations get heads, with no code of their own."""

from dataclasses import replace
from random import Random

import pytest
import torch
from msgspec.structs import replace as changed

from cner_model import Document, Entity, Relation, Scheme, Tagger
from cner_model.annotations.built_in import CHART_REVIEW, CONCEPTS
from cner_model.annotations.schemes import FLAG, RelationType
from cner_model.description import read_description
from cner_model.heads import DISCOVERY, RELATIONS, TAGS, Heads, attribute_head
from cner_model.network.growth import grown
from cner_model.network.storage import load_network
from cner_model.runtime.eager import EagerEngine
from cner_model.runtime.predictor import Found, Predictor
from cner_model.runtime.voting import vote_on_relations
from cner_model.settings import overridden
from cner_model.text.segmentation import tokenise
from cner_model.training.adapting.start import starting_point
from cner_model.training.augmentation import STYLES
from cner_model.training.corpus import Corpus
from cner_model.training.examples import examples
from cner_model.training.job import Run
from cner_model.training.loss import multitask_loss
from cner_model.training.presets import preset
from cner_model.training.run import train
from markup import parsed

FINDINGS, SITES = ("rash", "pain", "lump"), ("arm", "leg", "foot")


def visit(*parts):
    """A line of findings, each given as its side, its word, and its site or None."""
    text, entities, relations = "", [], []
    for side, word, site in parts:
        text += f"{side or 'a'} {word}"
        values = {"side": side} if side else {}
        values |= {"sited": FLAG} if site else {}
        entities.append(finding := Entity(len(text) - len(word), len(text), "finding", values))
        if site:
            text += f" in {site}"
            entities.append(Entity(len(text) - len(site), len(text), "site"))
            relations.append(Relation("at", finding, entities[-1]))
        text += " , "
    return Document(text, text, tuple(entities), tuple(relations))


@pytest.fixture(scope="module")
def own_model(tmp_path_factory):
    random = Random(0)
    choices = ("left", "right", None), FINDINGS, (*SITES, None, None)
    notes = [visit(*([*map(random.choice, choices)] for _ in range(3))) for _ in range(60)]
    changes = {"lstm_width": 16, "epochs": 8, "batch_size": 4, "validation_share": 0}
    changes |= {"optimiser": "adam", "learning_rate": 0.01}
    changes |= {"assertion_weight": 1, "relation_weight": 1}
    recipe, out = overridden(preset("chalapathy2016"), changes), tmp_path_factory.mktemp("own")
    train(Run(corpus=Corpus.of(notes), start=recipe.network, settings=recipe.training), out / "m")
    return out / "m"


UNSEEN = visit(("left", "lump", None), (None, "rash", "foot"), ("right", "pain", "arm"))


def test_attributes_flags_and_relations_of_a_new_scheme_are_suggested(own_model):
    tagger = Tagger.load(own_model, device="cpu")
    note = tagger(UNSEEN.text)
    assert [each[:4] for each in note.entities] == [each[:4] for each in UNSEEN.entities]
    assert [each.key for each in note.relations] == [each.key for each in UNSEEN.relations]
    assert all(0 < each.score <= each.source.score for each in note.relations)
    assert tagger.scheme.attribute("side").values == ("left", "right")


def test_the_graph_and_torch_give_the_same_relations(own_model):
    engine = EagerEngine(load_network(own_model))
    (exact,) = Predictor(read_description(own_model), engine)([UNSEEN.text])
    quick = Tagger.load(own_model, device="cpu")(UNSEEN.text)
    scores = {each.key: each.score for each in quick.relations}
    assert scores == pytest.approx({each.key: each.score for each in exact.relations}, abs=0.02)


def test_a_scheme_without_the_relation_gets_none(own_model):
    tagger = Tagger.load(own_model, device="cpu")
    assert tagger(UNSEEN.text, scheme=Scheme(tagger.scheme.labels)).relations == ()


def test_a_new_relation_type_keeps_the_old_and_is_not_suggested_unlearnt(own_model):
    network, description = load_network(own_model), read_description(own_model)
    before = Predictor(description, EagerEngine(network))([UNSEEN.text])
    scheme = network.scheme.widened(Scheme(relations=(RelationType("by", ("site",), ("site",)),)))
    network, wider = grown(network, scheme, Heads.own(scheme)), changed(description, scheme=scheme)
    assert Predictor(wider, EagerEngine(network))([UNSEEN.text]) == before


def test_a_note_that_lacks_a_part_of_the_scheme_does_not_teach_its_absence(tiny_model):
    network = grown(load_network(tiny_model), CHART_REVIEW, Heads.own(CHART_REVIEW))
    whole = parsed("n", "Takes {G aspirin} {d 81 mg} daily.")
    unlinked = replace(whole, relations=(), known=whole.known._replace(relations=frozenset()))

    def taught(note):
        network.zero_grad()
        batch = list(examples(note, network))
        multitask_loss(network, batch, preset("bundled").training).backward()
        gradients = {
            "use": network.attribute_heads[1].bias.grad,
            "links": network.relation_head.types.bias.grad,
            "discovery": network.discovery_head.bias.grad,
        }
        return {name for name, each in gradients.items() if each is not None and each.any()}

    assert taught(whole) == {"use", "links", "discovery"}
    assert taught(unlinked) == {"use", "discovery"}
    assert taught(replace(whole.within(CONCEPTS), known=CONCEPTS.known)) == set()
    assert taught(Document("n", "81 mg", (), known=CONCEPTS.known)) == set()
    assert not network.tag_head.bias.grad[13:].any()


@pytest.mark.parametrize(
    ("name", "heads"),
    [
        ("chalapathy2016", {TAGS, DISCOVERY}),
        ("bundled", {TAGS, DISCOVERY, attribute_head("side"), attribute_head("sited"), RELATIONS}),
    ],
)
def test_a_papers_preset_has_only_the_papers_heads(name, heads, small_run):
    run = replace(small_run(notes=[UNSEEN]), settings=preset(name).training)
    network = starting_point(run, "x").network
    with torch.no_grad():
        assert set(network(network.batch([tokenise("rash")]))) == heads


@pytest.mark.parametrize("style", STYLES)
def test_augmenting_keeps_relations(style):
    note = STYLES[style](parsed("n", "In 2020, {G Lasix} (was {d 40 mg}) " * 9), Random(0))
    ends = [(each.source.words(note.text), each.target.words(note.text)) for each in note.relations]
    assert [" ".join(each).lower().split() for each in ends] == [["lasix", "40", "mg"]] * 9


def test_members_vote_on_a_relation():
    first, second = (each._replace(score=0.9) for each in UNSEEN.relations)
    ballots = [Found(UNSEEN.entities, some) for some in ((first, second), (first,), ())]
    (voted,) = vote_on_relations(UNSEEN.entities, ballots)
    assert (voted.key, voted.score) == (first.key, 0.6)
