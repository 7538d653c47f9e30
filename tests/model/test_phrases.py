import pytest

from cner_model import Document, Entity, Relation
from cner_model.text.phrases import REMEMBERED, PhraseMemory, tally
from tests.notes import marked, note


def memory_of(*decisions):
    """Each is a note as it was finished, or that and the note as it was suggested."""
    memory = PhraseMemory()
    for number, each in enumerate(decisions):
        gold, given = (each, "") if isinstance(each, str) else each
        finished = marked("n", gold)
        memory.learn(number, tally(finished.text, finished.entities, note("n", given).entities))
    return memory


def revised(memory, suggested):
    found = memory.revised(note("n", suggested))
    return [(each.words(found.text), each.label) for each in found.entities]


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("night sweats", "NIGHT  SWEATS and night\nsweats", ["NIGHT  SWEATS", "night\nsweats"]),
        ("night sweats", "at night\n\nSweats, at night\tsweats", []),
        ("5 mg", "2.5 mg, 25 mg, 1-5 mg, 5 mg", ["5 mg"]),
        ("diabetic", "non-diabetic, prediabetic", []),
        ("AS", "AS as well As", ["AS"]),
        ("Mg", "81 mg, Mg 2", ["Mg"]),
        ("Flu", "flu", ["flu"]),
        ("120", "120", []),
        ("C++ (a*)", "C++ (a*) 😀 c++ (A*)", ["C++ (a*)", "c++ (A*)"]),
    ],
)
def test_a_marked_phrase_is_found_whole(phrase, text, expected):
    assert revised(memory_of(f"[{phrase}|x]"), text) == [(each, "x") for each in expected]


@pytest.mark.parametrize(
    ("decisions", "suggested", "expected"),
    [
        (["[chest pain|p]"], "chest [pain|p]", [("chest pain", "p")]),
        (["[pain|p]"], "[chest pain|p]", [("chest pain", "p")]),
        ([("the [rash|p]", "[the rash|p]")], "[the rash|p]", [("rash", "p")]),
        ([("[ASA|drug]", "[ASA|test]")], "[ASA|test]", [("ASA", "drug")]),
        (["[ASA|drug]", "[ASA|test]"], "[ASA|drug]", [("ASA", "drug")]),
        ([("cold", "[cold|p]")], "[cold|p]", [("cold", "p")]),
        ([("cold", "[cold|p]")] * 2, "[cold|p]", []),
        (["[cold|p]", *[("cold", "[cold|p]")] * 2], "[cold|p], cold", [("cold", "p")]),
        ([("[back pain|p]", "back [pain|p]")] * 3, "[pain|p]", [("pain", "p")]),
        ([("[gout|p]", "[gout|p]")], "gout", []),
        (["[[left|side] arm|site]"], "[left leg|site]", [("left", "side"), ("left leg", "site")]),
    ],
    ids=[
        "widened",
        "a longer suggestion stands",
        "until it is cut down",
        "relabelled",
        "a tie is the model's",
        "rejected once",
        "rejected twice",
        "sometimes right",
        "a moved edge is no rejection",
        "only accepted",
        "nested",
    ],
)
def test_decisions_revise_a_models_suggestions(decisions, suggested, expected):
    assert revised(memory_of(*decisions), suggested) == expected


def test_an_attribute_comes_only_from_the_sentence_at_hand():
    memory = memory_of("Has [chest pain|problem|assertion=present]")
    pain = Entity(9, 13, "problem", {"assertion": "absent"}, score=0.9)
    drug = Entity(15, 18, "treatment", score=0.9)
    given = Document(
        "n", "No chest pain. ASA. No chest pain.", (pain, drug), (Relation("for", drug, pain),)
    )
    found = memory.revised(given)
    first, _, second = found.entities
    assert (first[:2], first.assertion, second.attributes) == ((3, 13), "absent", {})
    assert {first.model, second.model} == {REMEMBERED}
    assert [each.target for each in found.relations] == [first]


def test_learning_from_a_note_again_replaces_what_it_taught():
    memory = memory_of("[gout|p]")
    memory.learn(0, tally("gout", (), ()))
    assert revised(memory, "gout") == []
