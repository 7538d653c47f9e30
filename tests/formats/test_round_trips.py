import bioc.brat
import cassis
import pytest
from hypothesis import given, settings
from seqscore.conll import LineSpec, ingest_conll_file

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_desktop.formats.base import OneFile
from cner_desktop.formats.losses import Detail
from cner_model import Document, Entity
from cner_model.text.alignment import aligned
from tests.strategies import documents

TWO_WAY = [name for name in WRITABLE if name not in ("csv", "xlsx", "html")]
NOT_IN_XML = {0x0C: " ", 0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}
NOTE = Document(
    "n1",
    "😀 No chest\r\npain. Gave aspirin/heparin.",
    (
        Entity(5, 16, "problem", {"assertion": "absent"}),
        Entity(23, 30, "treatment"),
        Entity(31, 38, "treatment"),
    ),
)


def written(notes, name, folder, report=None):
    writer = WRITABLE[name].writer
    out = folder / f"out{writer.suffix if isinstance(writer, OneFile) else ''}"
    write_documents(notes, out, WRITABLE[name], report or Report())
    return out


def out_and_back(note, name, folder):
    report = Report()
    (back,) = read_documents([written([note], name, folder, report)], report)
    assert report.faults == []
    return back


@pytest.mark.parametrize("name", TWO_WAY)
def test_spans_go_out_and_come_back(name, tmp_path_factory):
    @settings(max_examples=30)
    @given(documents(overlaps=not name.startswith("conll")))
    def check(note):
        back = out_and_back(note, name, tmp_path_factory.mktemp("trip"))
        expected = note.entities
        if Detail.ASSERTION in WRITABLE[name].loses:
            expected = tuple(span.with_attribute("assertion", None) for span in expected)
        assert (back.id, back.is_finished) == ("n", True)
        if name == "i2b2" or name.startswith("conll"):
            assert (aligned(back, note.text).entities or ()) == expected
        else:
            text = note.text.translate(NOT_IN_XML) if name == "xmi" else note.text
            found = tuple(each._replace(id=None) for each in back.entities)
            assert (back.text, found) == (text, expected)

    check()


@pytest.mark.parametrize("name", TWO_WAY)
@pytest.mark.parametrize("spans", [None, (), (Entity(0, 4, "problem", score=0.5),)])
def test_nothing_unfinished_comes_back_as_finished(name, spans, tmp_path):
    note = Document("n", "Rash today.", spans, finished=None if spans is None else False)
    assert not out_and_back(note, name, tmp_path).is_finished


def test_bioc_reads_our_brat(tmp_path):
    out = written([NOTE], "brat", tmp_path)
    with (out / "n1.txt").open(newline="") as text, (out / "n1.ann").open() as labels:
        theirs = bioc.brat.load(text, labels)
    assert [(each.type, each.text) for each in theirs.entities][:2] == [
        ("problem", "chest pain"),
        ("treatment", "aspirin"),
    ]
    pieces = sorted(theirs.entities[0].locations)
    assert [theirs.text[piece.begin : piece.end] for piece in pieces] == ["chest", "pain"]


@pytest.mark.parametrize("scheme", ["BIO", "IOB", "BIOES", "BILOU"])
def test_seqscore_reads_our_conll(scheme, tmp_path):
    name = {"BIO": "conll", "IOB": "conll-iob1"}.get(scheme, f"conll-{scheme.lower()}")
    options = {"ignore_document_boundaries": False, "allow_comment_lines": True}
    (theirs,) = ingest_conll_file(
        written([NOTE], name, tmp_path), scheme, "utf-8", LineSpec(0, -1), **options
    )
    found = [(m.type, s.mention_tokens(m)) for s in theirs for m in s.mentions]
    assert found == [
        ("problem", ("chest", "pain")),
        ("treatment", ("aspirin",)),
        ("treatment", ("heparin",)),
    ]


def test_cassis_reads_our_xmi(tmp_path):
    # DKPro's own type system has no place for an attribute.
    plain = NOTE.mapped(lambda each: each._replace(attributes={}))
    out = written([plain], "xmi", tmp_path)
    for types in (
        cassis.load_typesystem(out / "TypeSystem.xml"),
        cassis.load_dkpro_core_typesystem(),
    ):
        theirs = cassis.load_cas_from_xmi(out / "n1.xmi", types)
        found = theirs.select("de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity")
        assert theirs.sofa_string == NOTE.text
        assert [(e.begin, e.end, e.value) for e in found] == [span[:3] for span in NOTE.entities]


def test_an_overlap_that_conll_cannot_hold_is_named(tmp_path, report):
    note = Document("n", "left knee pain", (Entity(0, 14, "problem"), Entity(5, 9, "test")))
    written([note], "conll", tmp_path, report)
    assert report.faults == ["Note n: CoNLL cannot hold overlaps, so it lacks test 5-9."]


def test_awkward_ids_get_safe_distinct_names_and_come_back(tmp_path):
    ids = ["../x", "CON", "a", "A", "b.", ".hidden", "x" * 400]
    out = written([Document(id, "Rash", ()) for id in ids], "brat", tmp_path)
    names = [path.stem.casefold() for path in out.glob("*.ann")]
    assert len(set(names)) == len(ids)
    assert "con" not in names
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(note.id for note in read_documents([out], Report())) == sorted(ids)


def test_a_formula_or_markup_in_a_note_stays_text(tmp_path):
    import openpyxl

    note = Document("=A1", "=1+1 <script>x</script>", (Entity(0, 4, "@problem"),))
    cells = list(openpyxl.load_workbook(written([note], "xlsx", tmp_path)).active.rows)[1]
    assert [(cell.value, cell.data_type) for cell in cells[1:3]] == [("=A1", "s"), ("=1+1", "s")]
    assert "'=A1,'=1+1,0,4,'@problem" in written([note], "csv", tmp_path).read_text().replace(
        '"', ""
    )
    page = written([note], "html", tmp_path).read_text()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
