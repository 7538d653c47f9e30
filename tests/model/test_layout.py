"""The model is shown what a reader sees."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cner_model import Entity
from cner_model.text.brackets import with_whole_brackets
from cner_model.text.layout import Mark, laid_out
from cner_model.text.segmentation import Gap, tokenise
from cner_model.training.presets import preset
from tests.strategies import texts

NETWORK = preset("bundled").network
PARTS = [
    "[ ]",
    "[x]",
    "☒",
    "Yes",
    "No",
    "X",
    "Plan",
    ":",
    "?",
    "-",
    "___",
    "_x_",
    "|",
    "rash",
    "\u200b",
]
forms = st.lists(st.sampled_from([*PARTS, " ", "  ", "\t", "\n", "\n\n", "\r\n"])).map("".join)


def read_out(text):
    return " ".join(word for word in laid_out(text).words if word not in "_|")


def heading_of(word, text):
    tokens = laid_out(text)
    return " ".join(each for each, _ in tokens[tokens.words.index(word) :].lead)


@given(texts | forms)
def test_every_visible_character_is_in_one_token_of_one_passage(text):
    tokens, parts = NETWORK.segment(text, limit=3)
    ranges = (zip(tokens[part].starts, tokens[part].ends, strict=True) for part in parts)
    pieces = "".join(text[start:end] for some in ranges for start, end in some)
    assert [*filter(is_seen, pieces)] == [*filter(is_seen, text)]
    assert len(tokens.marks) == len(tokens.headings) == len(tokens)


def is_seen(character):
    return (
        not character.isspace()
        and character not in "\0\ufeff\xad\u200b\u200c\u200d\u200e\u200f\u2060"
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[ ] Rash [X] Itch () Pain (•) Gout", "no Rash yes Itch no Pain yes Gout"),
        ("Rash ☐  Itch ☑️", "Rash no Itch yes"),
        ("_x_ Rash ___ Itch", "yes Rash no Itch"),
        ("___ has a rash", "___ has a rash"),
        ("Rash ☐ Yes ☒ No", "Rash No"),
        ("Rash: Yes [x] No [ ]", "Rash : Yes"),
        ("Rash ☐ Yes ☐ No", "Rash"),
        ("\tYes\tNo\nRash\t\tX\nItch\tx\t", "Yes No Rash No Itch Yes"),
        ("| Item | Self | Mother |\n|-|-|-|\n| Gout | | ✓ |", "Item Self Mother - - - Gout Mother"),
        ("Item    Yes  No\nRash         X\nItch    [x]  [ ]", "Item Yes No Rash No Itch Yes"),
        ("Signs\tSymptoms\n☒ Rash\t☐ Itch", "Signs Symptoms yes Rash no Itch"),
        ("Edema present: [x] Yes [ ] No", "Edema present : Yes"),
        ("Edema: Present ☐ Absent ☒", "Edema : Absent"),
        ("Symptom  Yes  No\nFever  [x]  [ ]\nCough  [ ]  [x]", "Symptom Yes No Fever Yes Cough No"),
        ("Name\tWard\nItem\tYes\tNo\nFever\t\tx", "Name Ward Item Yes No Fever No"),
        ("       Y N\nFever  x\nCough    x", "Y N Fever Y Cough N"),
        ("Yes  No\n[ ]  [x] Fever", "Yes No No Fever"),
        (
            "Item\tPresent\nFever\t✗\nCough\t✓\nRash\t[ ]",
            "Item Present Fever no Cough Present Rash no",
        ),
        ("Nodule Ø 12 mm, Ø pain", "Nodule Ø 12 mm , no pain"),
        ("Dx: pneumonia (), sepsis", "Dx : pneumonia () , sepsis"),
        ("Seen by Dr. [ ] for gout", "Seen by Dr . [ ] for gout"),
        ("Fever [ ]", "Fever no"),
        ("_x_ Rash\n\n___ has gout", "yes Rash ___ has gout"),
        ("Item\tYes\tNo\n\nFactor\tX", "Item Yes No Factor X"),
    ],
)
def test_ticks_are_read_out(text, words):
    assert read_out(text) == words


@pytest.mark.parametrize(
    ("above", "heading"),
    [
        ("Denies:\n", "Denies :"),
        ("Denies:\n\n", "Denies :"),
        ("Seen today.\nFamily history\n", "Family history"),
        ("Seen today.\nWorries\n-------\n", "Worries"),
        ("Seen today.\n\nAsked about\n", "Asked about"),
        ("Any of these?\n- itch\n", "Any of these ?"),
        ("Family history:\n- stroke\nProblem list:\n", "Problem list :"),
        ("Family history:\n- stroke\nAssessment: well\n", ""),
        ("Seen.\n\nNo significant family history\n", ""),
        ("Chest pain denied\n", ""),
        ("Denies:\n- memory problems\n- travel history\n", "Denies :"),
    ],
)
def test_a_line_has_its_heading_however_far_above(above, heading):
    assert heading_of("gout", above + "cough\n" * 500 + "gout") == heading


def test_the_rest_of_a_line_has_its_label():
    assert heading_of("Gout", "FHx:\nMother: stroke. Gout.") == "FHx : Mother :"


def test_passages_under_different_headings_are_not_taken_for_repeats():
    first, second = (laid_out(f"{each}:\ngout")[2:] for each in ("Denies", "Has"))
    assert (first.words == second.words, first.identity == second.identity) == (True, False)


def test_no_passage_ends_on_a_question():
    tokens, parts = NETWORK.segment("Rash?\nNo\nItch:\nYes", limit=1)
    assert [tokens[part].words for part in parts] == [["Rash", "?", "No"], ["Itch", ":", "Yes"]]


def test_cells_paragraphs_and_indents_are_marked():
    marks = laid_out("a 1\tb  c\r\n\r\nd 2\r\n  e").marks
    assert marks[:4] == [0, 0, Mark.CELL, Mark.CELL]
    assert (marks[4] & Mark.PARAGRAPH, marks[6] & ~Mark.APART) == (Mark.PARAGRAPH, Mark.INDENTED)


def test_a_typed_line_that_is_full_by_chance_still_ends():
    line = "Denies fever, chills, nausea and night sweats"
    gaps = [laid_out(f"{line}\n{word}").gaps[-1] for word in ("Cough", "today")]
    assert gaps == [Gap.LINE, Gap.WRAP]


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [(2, 4, "XARELTO"), (1, 3, "XARELTO"), (0, 2, "drug"), (0, 3, "drug (XARELTO)"), (3, 4, None)],
)
def test_a_span_holds_both_brackets_or_neither(start, end, words):
    text = "drug (XARELTO) daily"
    tokens = tokenise(text)
    mended = with_whole_brackets([Entity(start, end, "treatment")], tokens)
    found = [text[tokens.starts[each.start] : tokens.ends[each.end - 1]] for each in mended]
    assert found == ([words] if words else [])
