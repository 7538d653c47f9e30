import pytest

from cner_desktop.formats import WRITABLE, Report, write_documents
from cner_model import Document, Entity
from cner_model.text.alignment import aligned


@pytest.fixture
def exported(tmp_path):
    def run(note):
        write_documents([note], tmp_path / "out", WRITABLE["i2b2"], Report(), force=True)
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
