import pytest

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_model import Document, Entity
from cner_model.annotations.built_in import I2B2
from cner_model.annotations.entities import Relation
from cner_model.text.alignment import aligned


@pytest.fixture
def exported(tmp_path, report):
    def run(note):
        write_documents([note], tmp_path / "out", WRITABLE["i2b2"], report, force=True)
        return {path.name: path.read_bytes().decode() for path in (tmp_path / "out").glob("n.*")}

    return run


@pytest.mark.parametrize(("ending", "start"), [("\r\n", 16), ("\n", 15)])
def test_line_ends_change_offsets_and_not_positions(read, exported, ending, start):
    """Peers' case 1."""
    concept = 'c="chest pain" 2:1 2:2||t="problem"'
    text = f"No fever .{ending}Has chest pain .{ending}"
    (note,) = read({"n.txt": text, "n.con": concept + ending})
    assert note.entities == (Entity(start, start + 10, "problem"),)
    assert exported(note) == {"n.txt": text, "n.con": f"{concept}\n"}


def test_a_byte_order_mark_is_no_text(read, exported):
    """Peers' case 3."""
    concept = 'c="aspirin" 1:0 1:0||t="treatment"\n'
    (note,) = read({"n.txt": "\ufeffAspirin daily", "n.con": f"\ufeff{concept}"})
    assert (note.text, exported(note)["n.con"]) == ("Aspirin daily", concept)


@pytest.mark.parametrize(
    ("text", "edges", "concepts"),
    [
        pytest.param("Has chest  pain", [(4, 15)], ['"chest pain" 1:1 1:2'], id="peers' case 5"),
        pytest.param(
            "Gave aspirin/heparin today.",
            [(5, 12), (13, 20)],
            ['"aspirin" 1:1 1:1', '"heparin" 1:3 1:3'],
            id="peers' case 6",
        ),
        pytest.param(
            "Has chest\npain today", [(4, 14)], ['"chest pain" 1:1 1:2'], id="peers' case 7"
        ),
        pytest.param("No N/V/D.", [(5, 6)], ['"v" 1:2 1:2'], id="part of a token"),
    ],
)
def test_every_concept_lies_on_whole_tokens_of_one_line(read, exported, text, edges, concepts):
    spans = tuple(Entity(*each, "test") for each in edges)
    files = exported(Document("n", text, spans))
    assert files["n.con"] == "".join(f'c={each}||t="test"\n' for each in concepts)
    assert aligned(*read(files), text).entities == spans


def test_the_quirks_of_the_release(read, report):
    concepts = [
        'c="chest pain" 2:2 2:3||t="problem"',
        'c="chest pain" 2:2 2:3||t="problem"',
        'c="a " high " bp" 3:0 3:4||t="problem"',
    ]
    notes = read(
        {
            "test_data/1.txt": '\n  No chest  pain .\nA " high " BP .\n',
            "reference/concepts/1.con": "\n".join(concepts),
            "reference/ast/1.ast": f'{concepts[0]}||a="associated with someone else"',
            "partners/unannotated/2.txt": "Fever .",
        }
    )
    found = [(notes[0].text[s.start : s.end], s.assertion) for s in notes[0].entities]
    assert found == [("chest  pain", "associated_with_someone_else"), ('A " high " BP', None)]
    assert (notes[1].entities, report.faults) == (None, [])


def test_a_broken_line_is_named_and_the_rest_arrive(read, report):
    lines = 'c="rash" 1:0 1:0||t="problem"\nnonsense\nc="gout" 9:0 9:0||t="problem"\n'
    (note,) = read({"n.txt": "Rash .", "n.con": lines, "alone.con": ""})
    assert len(note.entities) == 1
    places = [fault.split(": ")[0].rpartition("/")[2] for fault in report.faults]
    assert places == ["alone.con", "n.con, line 2", "n.con, line 3"]


TEXT = 'Lasix for " high " BP from gout .\nRash .\n'
LASIX, BP, GOUT = 'c="lasix" 1:0 1:0', 'c="" high " bp" 1:2 1:5', 'c="gout" 1:7 1:7'
CON = f'{LASIX}||t="treatment"\n{BP}||t="problem"\n{GOUT}||t="problem"\n'
REL = f'{LASIX}||r="TrAP"||{BP}\n{BP}||r="PIP"||{GOUT}\n'
TURNED = f'{BP}||r="TrAP"||{LASIX}\n{GOUT}||r="PIP"||{BP}\n'
LINKS = [("TrAP", "Lasix", '" high " BP'), ("PIP", '" high " BP', "gout")]


def links(note):
    return [(r.type, r.source.words(note.text), r.target.words(note.text)) for r in note.relations]


@pytest.mark.parametrize("rel", [REL, TURNED], ids=["usual", "turned"])
def test_either_order_of_ends_is_one_relation_and_goes_back_as_it_came(read, exported, report, rel):
    files = {"n.txt": TEXT, "n.con": CON, "n.rel": rel}
    (note,) = read(files)
    assert (links(note), note.scheme) == (LINKS, I2B2)
    assert (exported(note), report.faults, report.notices) == (files, [], {})


@pytest.mark.parametrize(
    "paths",
    [
        ("beth/txt/n.txt", "beth/concept/n.con", "beth/rel/n.rel"),
        ("test_data/n.txt", "reference/concepts/n.con", "reference/rel/n.rel"),
    ],
)
def test_relations_pair_across_the_folders_of_the_release(read, paths):
    assert links(*read(dict(zip(paths, (TEXT, CON, REL), strict=True)))) == LINKS


@pytest.mark.parametrize(
    ("paths", "named"),
    [
        (("n.txt", "n.con", "n.rel"), "n.con"),
        (("txt/n.txt", "concept/n.con", "rel/n.rel"), "rel/n.rel"),
    ],
)
def test_a_named_file_brings_its_partners(read, tmp_path, paths, named):
    read(dict(zip(paths, (TEXT, CON, REL), strict=True)))
    assert links(*read_documents([tmp_path / "in" / named], Report())) == LINKS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{LASIX}||{GOUT}", "it is not of the form"),
        (f'{LASIX}||r="TrAP"||c="rash" 2:0 2:0', "no line of the .con has the concept"),
        (f'{LASIX}||r="TrAP"||c="gout" 9:0 9:0', "lie outside the text"),
        (f'{LASIX}||r="other"||{GOUT}', "concepts of several types"),
    ],
)
def test_a_bad_relation_is_named_and_the_rest_arrive(read, report, line, cause):
    (note,) = read({"n.txt": TEXT, "n.con": f'{CON}{GOUT}||t="test"', "n.rel": REL + line})
    (fault,) = report.faults
    assert ("n.rel, line 3" in fault, cause in fault) == (True, True)
    assert (links(note), note.is_finished) == (LINKS, False)


def test_a_raw_note_has_each_of_the_eight_relations_on_one_line(exported, report):
    text = "Has gout. Gave Lasix. Dose is 5mg."
    gout, lasix, dose = Entity(4, 8, "problem"), Entity(15, 20, "treatment"), Entity(30, 33, "dose")
    relations = Relation("TrAP", lasix, gout), Relation("detail", lasix, dose)
    assert exported(Document("n", text, (gout, lasix, dose), relations))["n.rel"] == (
        'c="lasix" 1:4 1:4||r="TrAP"||c="gout" 1:1 1:1\n'
        'c="lasix" 1:4 1:4||r="detail"||c="5mg" 2:2 2:2\n'
    )
    assert report.notices == {"Relations across lines, which some i2b2 tools skip": 1}


def test_what_the_lines_cannot_say_is_counted(exported, report):
    left = Entity(0, 18, "problem", gaps=((4, 14),))
    right = Entity(8, 18, "problem", {"assertion": "historical"}, gaps=((13, 14),))
    rival = Entity(0, 4, "side")
    note = Document("n", "left or right pain", (rival, left, right), (Relation("x", left, right),))
    files = exported(note)
    assert (len(files["n.con"].splitlines()), files["n.rel"], "n.ast" in files) == (4, "", False)
    assert (report.faults, report.notices) == (
        [],
        {
            "Discontinuous spans written as one span a piece, as i2b2 cannot join them": 2,
            "Pieces that spans share, written once": 1,
            "A scheme's own assertions left out, as i2b2 has no place for them": 2,
            "Relations left out, as a line of a .rel could not say which is meant": 1,
        },
    )
