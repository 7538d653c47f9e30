from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cner_desktop.formats import WRITABLE, ReadOptions, Report, read_documents, write_documents
from cner_model import Document, Entity
from cner_model.annotations.entities import Code, Relation
from cner_model.annotations.schemes import Attribute, Scheme
from tests import strategies
from tests.formats.brat_files import ANN, LINES, TEXT, difference, exported, objections
from tests.strategies import meaning


@pytest.fixture
def note(read, report):
    (note,) = read({"n.txt": TEXT, "n.ann": ANN})
    assert (report.faults, note.is_finished) == ([], True)
    return note


@pytest.fixture
def changes(tmp_path, report):
    """The ids of the lines that an export lacks, and the lines that it gains."""

    def run(corrected):
        went, came = difference(ANN, exported(corrected, tmp_path / "out", report))
        assert objections(tmp_path / "out") == []
        return [line.split("\t")[0] for line in went], came

    return run


def edited(note, id, change):
    return note.mapped(lambda each: change(each) if each.id == id else each)


def without_ids(note):
    entities, relations = meaning(note)
    return replace(note, entities=entities, relations=relations)


def test_lines_become_entities_and_relations(note):
    assert {each.id: (each.words(TEXT), each.attributes) for each in note.entities} == {
        "T1": ("Aspirin", {"Tag": "oral"}),
        "T2": ("blocks", {"Speculation": "true"}),
        "T3": ("COX1", {}),
        "TT4b": ("COX2", {}),
        "T6": ("left knee pain", {"assertion": "absent"}),
        "T7": ("right knee pain", {"assertion": "absent"}),
        "T9": ("Rash", {"Severity": "mild"}),
        "T10": ("fever", {}),
        "T11": ("then", {}),
    }
    assert [code for each in note.entities for code in each.codes] == [
        Code("RxNorm", "1191", "aspirin"),
        Code("GO", "GO:0004666"),
    ]
    assert [(r.id, r.type, r.source.id, r.target.id, r.attributes) for r in note.relations] == [
        ("R7", "Treats", "T1", "T6", {}),
        ("R4", "Treats", "T1", "T7", {}),
        ("R1", "Before", "T9", "T10", {"Confidence": "high"}),
    ]


@pytest.mark.parametrize(
    "ann",
    [
        pytest.param(ANN, id="as it is"),
        pytest.param(ANN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(ANN.replace("\n", "\r\n", 5), id="mixed line ends"),
        pytest.param(ANN.rstrip(), id="no last newline"),
        pytest.param("\n".join(LINES[::-1]), id="used before defined"),
        pytest.param("\n".join(LINES[:-1]).replace("\t", "    "), id="no tabs"),
        pytest.param(ANN + "# by hand\nA1\tLost T99\nN3\tReference T1 1191\n", id="strays"),
        pytest.param(ANN + "R1\tAll A:T1 B:T3 C:T6\nR1\tNear A:T1 B:T3\n", id="odd relations"),
        pytest.param("TT1\t387458008 | Aspirin | 0 7\tAspirin\n", id="spaces in a label"),
        pytest.param("T1\tx 24 29;30 30;30 32\tCOX2.  No\n", id="an empty fragment"),
        pytest.param(ANN + "A8\tCertainty E1 sure\nA9\tCertainty E2 possible\n", id="two events"),
        pytest.param("", id="empty"),
    ],
)
@pytest.mark.parametrize("prepared", [lambda note: note, without_ids], ids=["ids", "no ids"])
def test_every_line_comes_back(read, report, tmp_path, ann, prepared):
    (note,) = read({"n.txt": TEXT, "n.ann": ann})
    assert (exported(prepared(note), tmp_path / "out", report), report.faults) == (ann, [])


@pytest.mark.parametrize("prepared", [lambda note: note, without_ids], ids=["ids", "no ids"])
def test_every_line_comes_back_by_way_of_jsonl(note, tmp_path, prepared):
    write_documents([prepared(note)], tmp_path / "n.jsonl", WRITABLE["jsonl"], Report())
    (back,) = read_documents([tmp_path / "n.jsonl"], Report())
    assert exported(back, tmp_path / "out") == ANN


def test_a_relabelled_trigger_changes_its_events(note, changes):
    assert changes(edited(note, "T2", lambda each: each._replace(label="Strong block"))) == (
        ["T2", "E1", "E2"],
        [
            "T2\tStrong_block 8 14\tblocks",
            "E1\tStrong_block:T2 Cause:T1 Theme:T3",
            "E2\tStrong_block:T2 Cause:T1 Theme:TT4b ",
        ],
    )


def test_a_mapped_label_is_followed_without_ids(read, changes):
    (note,) = read({"n.txt": TEXT, "n.ann": ANN}, label_map={"Sign": "problem"})
    assert changes(without_ids(note)) == changes(note)
    assert changes(note)[0] == ["T9", "T10", "E3", "E4"]


def test_a_moved_span_moves_with_its_duplicate(note, changes):
    assert changes(edited(note, "T7", lambda each: each.moved(47, 56))) == (
        ["T7", "T8"],
        ["T7\tProblem 47 56\tknee pain", "T8\tProblem 47 56\tknee pain"],
    )


def test_lines_go_with_what_they_refer_to_and_are_counted(note, changes, report):
    went, came = changes(edited(note, "T9", lambda each: None))
    assert went == ["T9", "E3", "E5", "A5", "R1", "R2", "A6", "*", "#1", "#2"]
    assert came == ["E5\tOnset:T11 Theme2:E4"]
    gone = " left out with the annotation that they refer to"
    counted = {what.removesuffix(gone): n for what, n in report.notices.items() if gone in what}
    assert counted == {
        "Events": 1,
        "Attributes": 2,
        "Relations": 2,
        "Equivalences": 1,
        "Comments": 2,
    }
    assert report.notices["Events that lost a member, as it is no longer in the note"] == 1


def test_an_equivalence_and_an_event_lose_just_the_member(note, changes):
    assert changes(edited(note, "T3", lambda each: None)) == (
        ["T3", "E1", "N2", "*"],
        ["E1\tInhibition:T2 Cause:T1", "*\tEquiv TT4b T1"],
    )


def test_an_unknown_line_goes_with_the_span_that_it_names(note, changes):
    assert changes(edited(note, "T7", lambda each: None)) == (["T7", "T8", "A2", "R4", "X1"], [])


@pytest.mark.parametrize(
    ("id", "name", "value", "expected"),
    [
        ("T6", "assertion", "possible", (["A1"], ["A1\tAssertion T6 possible"])),
        ("T6", "assertion", None, (["A1"], [])),
        ("T1", "Tag", "by mouth", (["A3"], ["A3\tTag T1 by_mouth"])),
        ("T1", "Tag", None, (["A3", "A4"], [])),
        ("T10", "Severity", "high", ([], ["A7\tSeverity E4 high"])),
        ("T3", "is new", "true", ([], ["A7\tis_new T3"])),
    ],
)
def test_a_changed_attribute_touches_only_its_line(note, changes, id, name, value, expected):
    assert changes(edited(note, id, lambda each: each.with_attribute(name, value))) == expected


def test_of_two_names_for_an_assertion_the_second_is_only_kept(read, report, tmp_path):
    ann = ANN + "A8\tCertainty T6 possible\nA9\tCertainty T3 possible\n"
    (note,) = read({"n.txt": TEXT, "n.ann": ann})
    asserted = {each.id: each.attributes for each in note.entities if each.id in ("T3", "T6")}
    assert asserted == {"T3": {"assertion": "possible"}, "T6": {"assertion": "absent"}}
    assert report.notices["Attributes kept only to be written back as brat"] == 2
    assert exported(note, tmp_path / "out") == ann
    assert meaning(*read_documents([tmp_path / "out"], Report())) == meaning(note)


@pytest.mark.parametrize(
    ("attributes", "line"),
    [
        ({"Certainty": "possible"}, "A1\tCertainty T1 possible\n"),
        ({"assertion": "possible"}, "A1\tCertainty T1 possible\n"),
        ({"Certainty": "sure"}, "A1\tCertainty T1 sure\n"),
        ({}, ""),
    ],
)
def test_a_schemes_own_attribute_may_look_like_an_assertion(tmp_path, attributes, line):
    span = "T1\tDrug 0 7\tAspirin\n"
    scheme = Scheme(attributes=(Attribute("Certainty", ("possible", "sure"), labels=("Drug",)),))
    kept = {"brat": f"{span}A1\tCertainty T1 possible\n"}
    note = Document("n", TEXT, (Entity(0, 7, "Drug", attributes),), kept=kept, scheme=scheme)
    assert exported(note, tmp_path / "out") == span + line


def test_codes_are_changed_under_their_ids(note, changes):
    codes = Code("UMLS", "C0004057", "Aspirin"), Code("SNOMED CT", "387458008")
    assert changes(edited(note, "T1", lambda each: each._replace(codes=codes))) == (
        ["N1"],
        ["N1\tReference T1 UMLS:C0004057\tAspirin", "N3\tReference T1 SNOMED_CT:387458008\t"],
    )


def test_relations_are_retyped_turned_removed_and_added(note, changes):
    first, _, before = note.relations
    turned = before._replace(source=before.target, target=before.source)
    new = Relation("Treats", first.source, before.target)
    assert changes(replace(note, relations=(first._replace(type="Causes"), turned, new))) == (
        ["R7", "R1", "R2", "R4"],
        [
            "R7\tCauses Drug:T1 Problem:T6\t",
            "R1\tBefore Arg1:E4 Arg2:E3",
            "R2\tBefore Arg1:E4 Arg2:E3",
            "R8\tTreats Drug:T1 Problem:E4",
        ],
    )


def test_a_new_span_takes_no_id_that_the_file_has_used(read, tmp_path):
    ann = "T1\tDrug 0 7\tAspirin\r\nA1\tLost T2"
    (note,) = read({"n.txt": TEXT, "n.ann": ann})
    note = replace(note, entities=(*note.entities, Entity(24, 32, "x", id="T2")))
    assert exported(note, tmp_path / "out") == ann + "\r\nT3\tx 24 29;30 32\tCOX2. No\r\n"


@pytest.mark.parametrize(
    ("text", "offsets", "new"),
    [
        ("😀 Rash, gout", "3 7", "9 13"),
        ("A\r\nRash, gout", "2 6", "8 12"),
        ("\ufeffA Rash, gout", "3 7", "9 13"),
    ],
)
def test_new_lines_count_as_a_recounted_file_does(read, tmp_path, text, offsets, new):
    ann = f"T1\tx {offsets}\tRash\n"
    (note,) = read({"n.txt": text, "n.ann": ann})
    gout = Entity(len(note.text) - 4, len(note.text), "x")
    note = replace(note, entities=(*note.entities, gout))
    assert exported(note, tmp_path / "out") == f"{ann}T2\tx {new}\tgout\n"
    assert (tmp_path / "out/n.txt").read_bytes() == text.encode()
    assert meaning(*read_documents([tmp_path / "out"], Report())) == meaning(note)


def test_a_refused_span_takes_its_relations_and_is_not_written_back(read, report, tmp_path):
    (note,) = read({"n.txt": TEXT, "n.ann": ANN.replace("68 73\tfever", "60 65\tfever")})
    causes = [fault.partition("n.ann, ")[2] for fault in report.faults]
    assert causes == [
        "line 10: the quoted words are not at 60-65 of the text.",
        "line 25: its end, E4, is not among the note's spans, or was refused.",
        "line 26: its end, E4, is not among the note's spans, or was refused.",
    ]
    assert (note.is_finished, len(note.relations)) == (False, 2)
    assert "T10" not in exported(note, tmp_path / "out", report)
    assert objections(tmp_path / "out") == []
    assert report.notices["Lines left out, as they were refused on reading"] == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nonsense", "it is not a brat line"),
        ("T2\tDrug 0\tAspirin", "it is not a brat line"),
        ("R1\tTreats T1 T1", "it is not a brat line"),
        ("T1\tDrug 8 14\tblocks", "an earlier span has the id T1"),
        ("T2\tDrug 900 907", "it lies outside the text"),
        ("T2\tDrug 0 7;14 8", "one of its fragments ends before it starts"),
        ("R1\tTreats Arg1:T1 Arg2:T5", "its end, T5, is not among the note's spans"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_arrive_unfinished(read, report, line, cause):
    (note,) = read({"n.txt": TEXT, "n.ann": f"T1\tDrug 0 7\tAspirin\n{line}\n"})
    (fault,) = report.faults
    assert f"n.ann, line 2: {cause}" in fault
    assert (len(note.entities), note.is_finished) == (1, False)


def test_ignored_labels_leave_nothing_of_the_file(note, tmp_path):
    (bare,) = read_documents([tmp_path / "in"], Report(), ReadOptions(ignore_labels=True))
    assert bare == Document("n", TEXT)


def test_another_format_counts_the_lines_that_only_brat_holds(note, tmp_path, report):
    write_documents([note], tmp_path / "out", WRITABLE["i2b2"], report)
    lost = " from brat left out, as i2b2 has no place for them"
    assert {what.removesuffix(lost): n for what, n in report.notices.items() if lost in what} == {
        "Spans": 1,
        "Events": 5,
        "Attributes": 1,
        "Relations": 1,
        "Equivalences": 2,
        "Comments": 2,
        "Other lines": 1,
    }


def test_names_that_become_alike_are_pointed_out(tmp_path, report):
    exported(
        Document("n", TEXT, (Entity(0, 7, "a b"), Entity(8, 14, "a_b"))), tmp_path / "o", report
    )
    assert report.notices["Names that are now spelt like another"] == 1


def test_any_note_goes_out_as_valid_brat_and_comes_back(tmp_path_factory):
    @given(strategies.rich_documents())
    def check(note):
        out, report = tmp_path_factory.mktemp("brat") / "out", Report()
        ann = exported(note, out)
        (back,) = read_documents([out], report)
        assert (meaning(back), report.faults, objections(out)) == (meaning(note), [], [])
        assert exported(back, out) == ann

    check()


def corrected(note, data):
    """After one random correction, with the entity that it touched."""
    old = data.draw(st.sampled_from(note.entities))
    other = data.draw(strategies.entities_in(TEXT))
    taken = {each.fragments for each in note.entities}
    new = data.draw(
        st.sampled_from(
            [
                None,
                old._replace(label=other.label),
                old._replace(attributes=other.attributes),
                old._replace(codes=other.codes),
                old if other.fragments in taken else old.at(other.fragments),
            ]
        )
    )
    return edited(note, old.id, lambda each: new), old


def test_a_correction_touches_only_the_lines_that_bear_on_it(note, tmp_path_factory):
    # By entity: the ids of its lines, and of what refers to those.
    bearing = {
        "T1": "T1 E1 E2 A3 A4 N1 R7 R4 *",
        "T2": "T2 E1 E2 M1 R3",
        "T3": "T3 E1 N2 *",
        "TT4b": "TT4b E2 *",
        "T6": "T6 A1 R7",
        "T7": "T7 T8 A2 R4 X1",
        "T9": "T9 E3 E5 A5 R1 R2 A6 * #1 #2",
        "T10": "T10 E4 E5 R1 R2 A6 * #1",
        "T11": "T11 E5",
    }

    @given(st.data())
    def check(data):
        out, now, touched = tmp_path_factory.mktemp("brat") / "out", note, set()
        for _ in range(data.draw(st.integers(1, 3))):
            now, entity = corrected(now, data)
            touched.update(bearing[entity.id].split())
        ann = exported(now, out)
        untouched = [line for line in LINES if line.split("\t")[0] not in touched]
        assert [line for line in ann.splitlines() if line in untouched] == untouched
        (back,) = read_documents([out], Report())
        assert (objections(out), back.is_finished) == ([], True)
        assert [each.id for each in back.entities] == [each.id for each in now.entities]
        assert meaning(back) == meaning(now)

    check()
