import json
import os
import subprocess
import sys
from collections import Counter
from difflib import SequenceMatcher
from random import Random
from statistics import mean

import pytest

from cner_model import CnerError
from contrasts import Contrasts, pairs
from contrasts.drawing import Drawing, Scope
from contrasts.grammar import Option, read_rules
from contrasts.word_lists import word_list_rules


@pytest.fixture
def folders(tmp_path):
    (tmp_path / "lists").mkdir()
    drugs = [["Zorbatinib (Oral Pill)", "1", ["5 mg"], ""], ["Zorbagel (Topical)", "2", ["1%"], ""]]
    (tmp_path / "lists/rxterms.json").write_text(json.dumps(drugs))
    titles = "0010 Cholera\n5550 Regional enteritis without abscess\nV700 Routine visit\n"
    (tmp_path / "lists/CMS32_DESC_LONG_DX.txt").write_text(titles)
    return [tmp_path]


def answers(note):
    return [dict(each.attributes) for each in note.entities if each.attributes]


@pytest.mark.parametrize("held_out", [False, True])
def test_the_notes_of_a_pair_are_short_and_alike_and_differ_in_an_answer(folders, held_out):
    drawn = Contrasts(folders).pairs(1000, 1, held_out=held_out)
    assert len({note.id for pair in drawn for note in pair}) == 2000
    assert all(answers(one) != answers(other) and one.text != other.text for one, other in drawn)
    words = [(one.text.split(), other.text.split()) for one, other in drawn]
    assert mean(SequenceMatcher(None, *pair).ratio() for pair in words) > 0.75
    assert 15 < mean(len(one) for one, _ in words) < 24
    kinds = Counter(one.meta["kind"] for one, _ in drawn)
    assert set(kinds) == {option.phrase[0] for option in pairs.written_rules()["kinds"]}


def test_a_seed_gives_the_same_pairs_whatever_the_hash_seed(folders):
    script = (
        "import sys, pathlib, contrasts;"
        "pairs = contrasts.Contrasts([pathlib.Path(sys.argv[1])]).pairs(50, 3);"
        "print(ascii([(note.text, note.entities) for pair in pairs for note in pair]))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", script, folders[0]], env=environment)
    contrasts = Contrasts(folders)
    same, other = (
        ascii([(note.text, note.entities) for pair in contrasts.pairs(50, seed) for note in pair])
        for seed in (3, 4)
    )
    assert printed.decode().strip() == same != other


def test_held_out_parts_are_in_every_held_out_pair_and_in_no_other(folders, monkeypatch):
    rules = pairs.written_rules()
    for options in rules.values():
        options[:] = [
            Option((*each.phrase, "§"), True, each.weight) if each.held_out else each
            for each in options
        ]
    monkeypatch.setattr(pairs, "written_rules", lambda: rules)
    contrasts = Contrasts(folders)
    assert not any("§" in one.text + other.text for one, other in contrasts.pairs(1000, 2))
    held_out = contrasts.pairs(300, 2, held_out=True)
    assert all("§" in one.text + other.text for one, other in held_out)


def test_every_rule_is_drawn_and_leaves_no_notation_in_the_text(folders, monkeypatch):
    drawn, rule = set(), Drawing.rule

    def watched(self, name, scope, **options):
        drawn.add(name)
        return rule(self, name, scope, **options)

    monkeypatch.setattr(Drawing, "rule", watched)
    notes = [note for pair in Contrasts(folders).pairs(6000, 5, held_out=True) for note in pair]
    assert set(pairs.written_rules()) <= drawn
    assert not [note.text for note in notes if set(note.text) & set("‹›«»␣¦№$@^~×\\")]


def test_a_contrast_changes_one_item_of_a_repeat_and_keeps_its_term():
    rules = read_rules("== form\n<row!PA*3-3/gap>\n== row\n{@ <1-999>}: «Y|N»\n== gap\n\\n")
    one, other = Drawing(rules, Random(0)).rule("form", Scope())
    (changed,) = [{a, b} for a, b in zip(one.split("\n"), other.split("\n"), strict=True) if a != b]
    term = min(changed)[3:-4]
    assert changed == {f"{{P {term}}}: Y", f"{{A {term}}}: N"}


@pytest.mark.parametrize("text", ["== a\n‹x|y", "== a\nx\n== a\ny", "== a\n<row!>"])
def test_a_broken_rule_is_refused(text):
    with pytest.raises(CnerError):
        read_rules(text)


def test_only_pills_and_diagnoses_come_from_the_word_lists(folders):
    terms = [each.phrase[-1] for rule in word_list_rules(folders).values() for each in rule]
    assert terms == ["Zorbatinib", "cholera", "regional enteritis without abscess"]


def test_a_missing_word_list_is_named(tmp_path):
    with pytest.raises(CnerError, match="CMS32_DESC_LONG_DX"):
        Contrasts([tmp_path])
