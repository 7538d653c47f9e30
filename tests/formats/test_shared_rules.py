"""Rules of reading that hold in every format."""

import pytest

from cner_desktop.formats import WRITABLE, read_documents, write_documents
from cner_desktop.formats.annotations.common.attributes import as_ours
from cner_model import Document, Entity
from tests.formats.brat_files import exported


@pytest.mark.parametrize("name", ["jsonl", "brat", "ehost"])
@pytest.mark.parametrize(
    ("gap", "is_joined"),
    [
        (" ", False),
        ("\u00a0 ", False),
        (" x\n", False),
        ("\n", True),
        (" \r\n", True),
        ("\t", True),
    ],
)
def test_fragments_are_joined_only_where_a_tool_had_to_cut(name, gap, is_joined, tmp_path, report):
    text = f"5{gap}mg"
    dose = Entity.of([(0, 1), (len(text) - 2, len(text))], "dose")
    out = tmp_path / ("out.jsonl" if name == "jsonl" else "out")
    write_documents([Document("n", text, (dose,))], out, WRITABLE[name], report)
    (back,) = read_documents([out], report)
    assert [each.fragments for each in back.entities] == [
        ((0, len(text)),) if is_joined else dose.fragments
    ]
    assert (report.faults, report.notices) == ([], {})


@pytest.mark.parametrize(
    ("stated", "meant"),
    [
        ({"negated": "false"}, {"assertion": "present"}),
        ({"Negation": "No"}, {"assertion": "present"}),
        ({"negation_cue": "no"}, {"negation_cue": "no"}),
        (
            {"negated": "false", "certainty": "possible"},
            {"negated": "false", "assertion": "possible"},
        ),
    ],
)
def test_a_false_negation_is_the_default_assertion_unless_another_is_given(stated, meant):
    assert dict(as_ours(list(stated.items()))) == meant


def test_a_false_negation_in_brat_is_read_so_and_goes_back_as_it_was(read, tmp_path):
    ann = (
        "T1\tx 0 4\tRash\nT2\tx 6 10\tgout\n"
        "A1\tNegation T1 false\nA2\tNegation T2 false\nA3\tCertainty T2 possible\n"
    )
    conf = "[entities]\nx\n[attributes]\nNegation Arg:x, Value:true|false"
    (note,) = read({"n.txt": "Rash, gout", "n.ann": ann, "annotation.conf": conf})
    assert [e.attributes for e in note.entities] == [
        {"assertion": v} for v in ("present", "possible")
    ]
    assert note.scheme.known.attributes == {"assertion"}
    assert exported(note, tmp_path / "out") == ann
