from dataclasses import replace

import pytest
from msgspec.structs import replace as amended

from cner_desktop.formats import read_documents
from cner_model import Document, Entity
from cner_model.annotations.built_in import CHART_REVIEW
from cner_model.annotations.entities import Code
from cner_model.annotations.schemes import Attribute, Label, RelationType, Scheme
from tests.formats.tool_files import DRUG, NOTE, TEXT, export, links


def annotation(id, *fragments, slots=(), who="ana", more=""):
    spans = "".join(f'<span start="{start}" end="{end}"/>' for start, end in fragments)
    held = "".join(f'<hasSlotMention id="{slot}"/>' for slot in slots)
    return (
        f'<annotation><mention id="{id}"/><annotator>{who}</annotator>{spans}{more}</annotation>'
        f'<classMention id="{id}">{held}<mentionClass id="{id}"/></classMention>'
    )


def slot(kind, id, *values, more=""):
    stated = "".join(f'<{kind}SlotMentionValue value="{value}"/>' for value in values)
    return (
        f'<{kind}SlotMention id="{id}"><mentionSlot id="{id}"/>{more}{stated}</{kind}SlotMention>'
    )


def schema(rules="", attributes=""):
    classes = "".join(f"<classDef><Name>{name}</Name></classDef>" for name in ("a", "b", "c (x)"))
    return (
        f"<eHOST_Project_Configure><attributeDefs>{attributes}</attributeDefs><Relationship_Rules>"
        f"{rules}</Relationship_Rules><classDefs>{classes}</classDefs></eHOST_Project_Configure>"
    )


@pytest.fixture
def project(read):
    def run(*elements, config=None):
        files = {"corpus/n.txt": TEXT} | ({"config/projectschema.xml": config} if config else {})
        labels = f"<annotations>{''.join(elements)}</annotations>"
        return read(files | {"saved/n.txt.knowtator.xml": labels})

    return run


def test_slots_are_attributes_codes_and_relations(project, report):
    coded = "<Name>cui</Name><is_Linked_to_UMLS_CUICode>true</is_Linked_to_UMLS_CUICode>"
    (note,) = project(
        annotation("a", (8, 16), slots=["to", "days", "cui", "concept", "gone"]),
        annotation("b", (17, 18), (19, 21), more="<annotationComment>why?</annotationComment>"),
        annotation("c", (28, 32)),
        slot(
            "complex",
            "to",
            "b",
            "c",
            more='<attribute id="sure">yes</attribute><attribute id="x"/>',
        ),
        slot("integer", "days", "3"),
        slot("string", "cui", "C1"),
        slot("string", "concept", "CUI: [C2];  LABEL: [Warfarin]"),
        config=schema(attributes=f"<attributeDef>{coded}</attributeDef>"),
    )
    drug, dose, _ = note.entities
    assert (drug.attributes, dose.fragments) == ({"days": "3"}, ((17, 18), (19, 21)))
    assert drug.codes == (Code("UMLS", "C1"), Code("UMLS", "C2", "Warfarin"))
    assert links(note) == [("warfarin", "to", "5 mg"), ("warfarin", "to", "rash")]
    assert [each.attributes for each in note.relations] == [{"sure": "yes"}] * 2
    assert (note.is_finished, note.scheme.attributes, sum(report.notices.values())) == (True, (), 2)


@pytest.mark.parametrize(
    ("slots", "targets", "cause"),
    [
        (["to"], ["z"], "its end, z, is not among"),
        (["to"], [], "it has no target"),
        (["to"], ["b"], "its ends are the work of different annotators"),
        ([], ["a"], "it starts from no annotation"),
    ],
)
def test_a_relation_that_cannot_be_read_is_refused(project, report, slots, targets, cause):
    ana, _ = project(
        annotation("a", (8, 16), slots=slots),
        annotation("b", (17, 21), who="ben"),
        slot("complex", "to", *targets),
    )
    (fault,) = report.faults
    assert f"n.txt.knowtator.xml, relation to: {cause}" in fault
    assert (ana.relations, ana.is_finished) == ((), False)


@pytest.mark.parametrize(
    ("definition", "sources", "targets"),
    [
        ("((a)|(b))((c (x)))", ("a", "b"), ("c (x)",)),
        ("(a)(b)+", ("a",), ("b",)),
        ("((a)|(b))+", ("a", "b"), ("a", "b")),
        ("(a).*", ("a",), ("a", "b", "c (x)")),
        ("(.*)(b)", ("a", "b", "c (x)"), ("b",)),
    ],
)
def test_a_rules_pattern_gives_the_labels_at_each_end(project, definition, sources, targets):
    rule = f"<Name>r</Name><Definition>{definition}</Definition>"
    (note,) = project(config=schema(f"<Relationship_Rule>{rule}</Relationship_Rule>"))
    assert note.scheme.relations == (RelationType("r", sources, targets),)


def test_a_damaged_schema_is_named_and_the_notes_still_arrive(project, report):
    (note,) = project(annotation("a", (8, 16)), config="<other/>")
    assert (note.scheme, len(note.entities)) == (None, 1)
    assert "projectschema.xml: it is not an eHOST schema" in report.faults[0]


def test_a_scheme_comes_back(tmp_path, report):
    own = Scheme(
        (Label("c+ (x)"),),
        (
            Attribute("certainty", ("possible", "sure"), default="sure", labels=("c+ (x)",)),
            Attribute("why", free_text=True, relations=("to",)),
        ),
        (RelationType("to", ("c+ (x)", "test"), ("c+ (x)",)),),
    )
    scheme = CHART_REVIEW.widened(own)
    scheme = amended(
        scheme,
        labels=tuple(Label(name, "#0A0B0C") for name in scheme.label_names),
        attributes=tuple(amended(each, keys={}, titles={}) for each in scheme.attributes),
    )
    out = export("ehost", tmp_path, Document("n", TEXT, (), scheme=scheme))
    (back,) = read_documents([out], report)
    assert back.scheme == scheme


def test_an_export_is_a_project_whose_files_say_what_they_are(tmp_path, report):
    coded = DRUG._replace(codes=(Code("UMLS", "C0043031", "Warfarin [INN]"),))
    notes = [
        Document("a/b", TEXT, (coded,), annotator="ana"),
        Document("draft", "😀\r\nRash", (Entity(3, 7, "problem"),), finished=False),
        Document("raw", TEXT),
    ]
    out = export("ehost", tmp_path, *notes)
    assert sorted(path.relative_to(out).as_posix() for path in out.glob("*/*")) == [
        "config/projectschema.xml",
        *(f"corpus/{stem}.txt" for stem in ("a_b", "draft", "raw")),
        *(f"saved/{stem}.txt.knowtator.xml" for stem in ("a_b", "draft")),
    ]
    assert '<span start="3" end="7" />' in (out / "saved/draft.txt.knowtator.xml").read_text()
    assert list(read_documents([out], report)) == notes
    (alone,) = read_documents([out / "saved/a_b.txt.knowtator.xml"], report)
    assert (alone, alone.scheme.label_names) == (notes[0], ("drug", "problem"))
    (out / "cner-export.json").unlink()
    assert [note.is_finished for note in read_documents([out], report)] == [True, False, False]


def test_a_second_export_moves_aside_only_the_work_done_in_ehost(tmp_path, report):
    out = export("ehost", tmp_path, NOTE, replace(NOTE, id="edited"), replace(NOTE, id="stays"))
    (out / "saved/edited.txt.knowtator.xml").write_text("<annotations/>")
    again = NOTE.unlabelled(), replace(NOTE, id="edited")
    export("ehost", tmp_path, *again, report=report, force=True)
    assert [path.read_text() for path in out.glob("cner-kept-*/*")] == ["<annotations/>"]
    assert "Notes whose files from an earlier export stay: 1 (stays)." in report.notice_lines()
    back = {note.id: len(note.relations) for note in read_documents([out], report)}
    assert back == {"n": 0, "edited": 1, "stays": 1}
