import pytest

from cner_desktop.formats import Report, read_documents
from cner_model import Document, Entity
from cner_model.annotations.built_in import BUILT_IN
from cner_model.annotations.schemes import FLAG, Attribute, Label, RelationType, Scheme
from tests.formats.brat_files import ANN, TEXT, exported

CONF = """
# A comment
[entities]
!Chemical
\tDrug|CHEBI:23888
\tProtein
\t\tEnzyme
--------
Problem

[relations]
<AGENT>=Drug|Protein
<OVERLAP> Arg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>
Treats    Arg2:Problem, Arg1:<AGENT>
Treats    Arg1:Enzyme, Arg2:Nothing
Refers    Anaphor:<ANY>, Antecedent:Chemical

[events]
Onset     Theme+:<ENTITY>, Cause?:<EVENT>

[attributes]
Planned   Arg:<EVENT>
Severity  Arg:Problem, Value:mild|severe, <DEFAULT>:mild
Polarity  Arg:Problem, Value:Negated|MAYBE
Weight    Arg:<RELATION>, Value:low|high
"""
NOTE = {"n.txt": "Rash", "n.ann": ""}


def test_a_conf_is_read_as_a_scheme(read, report):
    (note,) = read({"annotation.conf": CONF, **NOTE})
    scheme = note.scheme
    assert scheme.label_names == ("Drug", "Protein", "Enzyme", "Problem", "Onset")
    assert scheme.relations == (
        RelationType("Treats", ("Drug", "Protein", "Enzyme"), ("Problem",)),
        RelationType("Refers", scheme.label_names, ("Drug", "Protein", "Enzyme")),
    )
    assert [each for each in scheme.attributes if each.name != "assertion"] == [
        Attribute("Planned", (FLAG,), labels=("Onset",)),
        Attribute("Severity", ("mild", "severe"), default="mild", labels=("Problem",)),
        Attribute("Polarity", ("MAYBE",), labels=("Problem",)),
        Attribute("Weight", ("low", "high"), relations=("Treats", "Refers")),
    ]
    assert scheme.attribute("assertion").labels == ("Problem",)
    assert (report.faults, report.notices) == ([], {})


def test_the_nearest_conf_speaks_for_a_folder(read):
    files = {f"{folder}/{folder[-1]}{name}": NOTE[name] for folder in "ab" for name in NOTE}
    confs = {"annotation.conf": "[entities]\nOuter", "b/annotation.conf": "[entities]\nInner"}
    assert [note.scheme.label_names for note in read(files | confs)] == [("Outer",), ("Inner",)]


def test_a_named_file_brings_its_conf(read, tmp_path):
    read({"annotation.conf": CONF, **NOTE})
    (note,) = read_documents([tmp_path / "in/n.ann"], Report())
    assert "Enzyme" in note.scheme.label_names


@pytest.mark.parametrize(
    ("conf", "cause"),
    [
        ("[entities]\n" + "".join(f"L{n}\n" for n in range(501)), "the limit of 500"),
        ("<A>=x|x\n" + "<A>=<A>|<A>\n" * 60, "grows too large"),
        (b"\0\1\2\3" * 50, "not a text file"),
    ],
    ids=["labels", "macros", "binary"],
)
def test_an_unusable_conf_is_named_and_its_notes_arrive(read, report, conf, cause):
    (note,) = read({"annotation.conf": conf, **NOTE})
    (fault,) = report.faults
    assert ("annotation.conf" in fault, cause in fault) == (True, True)
    assert (note.scheme, note.is_finished) == (None, True)


def test_a_line_that_is_not_understood_is_counted(read, report):
    (note,) = read({"annotation.conf": "[entities]\nDrug\nside effect\n", **NOTE})
    assert note.scheme.label_names == ("Drug",)
    assert report.notices == {"Lines of annotation.conf not understood": 1}


OWN = Scheme(
    (Label("side effect"), Label("drug")),
    (
        Attribute("test status", ("positive", "not done"), default="not done", labels=("drug",)),
        Attribute("remark", free_text=True, labels=("drug",)),
        Attribute("is sure", (FLAG,), relations=("comes from",)),
    ),
    (RelationType("comes from", ("side effect",), ("drug",)), RelationType("unused")),
)


@pytest.mark.parametrize("scheme", [*BUILT_IN.values(), OWN], ids=[*BUILT_IN, "own"])
def test_a_scheme_goes_out_and_comes_back(scheme, tmp_path):
    exported(Document("n", "Rash", (), scheme=scheme), tmp_path / "out")
    (back,) = read_documents([tmp_path / "out"], Report())

    def parts(scheme):
        rules = [(a.name, a.values, a.free_text, a.default, a.labels) for a in scheme.attributes]
        return scheme.labels, scheme.relations, rules, [a.relations for a in scheme.attributes]

    assert parts(back.scheme) == parts(scheme)


def test_a_schemes_own_attribute_does_not_come_back_as_an_assertion(tmp_path):
    entity = Entity(0, 4, "drug", {"test status": "positive", "remark": "as of May"}, id="T1")
    exported(Document("n", "Rash", (entity,), scheme=OWN), tmp_path / "out")
    (back,) = read_documents([tmp_path / "out"], Report())
    assert back.entities == (entity,)


def test_the_conf_declares_what_only_kept_lines_use(read, tmp_path):
    exported(*read({"n.txt": TEXT, "n.ann": ANN}), tmp_path / "out")
    lines = (tmp_path / "out/annotation.conf").read_text().splitlines()
    assert lines[: lines.index("")] == ["[entities]", "Drug", "Protein", "Problem", "Point"]
    assert {
        "Treats\tDrug:Drug, Problem:Problem",
        "Same\tArg1:Inhibition, Arg2:Inhibition",
        "Overlap\tArg1:Sign, Arg2:Sign, <REL-TYPE>:symmetric-transitive",
        "Inhibition\tCause*:Drug, Theme*:Protein",
        "Onset\tTheme*:Sign",
        "Negated\tArg:Problem",
        "Tag\tArg:Drug, Value:oral|daily",
        "Confidence\tArg:Before, Value:high",
    } - set(lines) == set()
