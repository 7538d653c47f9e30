"""The .conf files that notes came with go back out."""

from dataclasses import replace

import pytest

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_desktop.project.corpus.documents import export_documents
from cner_model import Document, Entity, Relation
from cner_model.annotations.schemes import Attribute, Label, Scheme
from tests.formats.brat_files import ANN, TEXT, difference, exported, objections
from tests.project.helpers import add

CONF = """# Ours
[entities]
Protein
Site

[relations]
Equiv  Arg1:Protein, Arg2:Protein, <REL-TYPE>:symmetric-transitive
Near   Arg1:Protein, Arg2:Protein, <REL-TYPE>:symmetric
Coref  Antecedent:<ENTITY>, Anaphor:<ENTITY>

[events]
<CORE>=Protein|Site
!Change
\tBinding  Theme+:<CORE>, Cause?:<EVENT>

[attributes]
Negation  Arg:<EVENT>
Level     Arg:Protein, Value:low|high"""
SETTINGS = {
    "annotation.conf": CONF,
    "visual.conf": "[labels]\r\nProtein | P\r\n",
    "tools.conf": "#",
}
WORDS = "COX1 binds COX2 there."
SPANS = "T1\tProtein 0 4\tCOX1\nT2\tBinding 5 10\tbinds\nT3\tProtein 11 15\tCOX2\n"
LINES = SPANS + "E1\tBinding:T2 Theme:T1 Theme2:T3\nA1\tNegation E1\n*\tEquiv T1 T3\n"
NOTES = {
    f"{id}{suffix}": each for id in "no" for suffix, each in ((".txt", WORDS), (".ann", LINES))
}


@pytest.fixture
def settings_of(tmp_path, report):
    def run(notes):
        write_documents(notes, tmp_path / "out", WRITABLE["brat"], report, force=True)
        return {path.name: path.read_bytes().decode() for path in tmp_path.glob("out/*.conf")}

    return run


def by_jsonl(notes, path):
    write_documents(notes, path, WRITABLE["jsonl"], Report())
    return list(read_documents([path], Report()))


def test_they_come_back_as_they_were(read, settings_of, project, tmp_path):
    notes = read(SETTINGS | NOTES)
    add(project, *notes)
    assert settings_of(notes) == SETTINGS
    assert settings_of(export_documents(project, Report())) == SETTINGS
    assert settings_of(by_jsonl(notes, tmp_path / "n.jsonl")) == SETTINGS
    assert (tmp_path / "n.jsonl").read_text().count("[entities]") == 1


def test_another_format_counts_each_once(read, tmp_path, report):
    write_documents(read(SETTINGS | NOTES), tmp_path / "out", WRITABLE["xmi"], report)
    assert report.notices["Settings files from brat left out, as xmi has no place for them"] == 3


def test_the_same_files_beside_changed_settings_are_the_same_work(read, project, settings_of):
    add(project, *read(SETTINGS | NOTES))
    notes = read({"tools.conf": "# new"})
    assert add(project, *notes).faults == []
    add(project, *notes, replace=True)
    assert settings_of(export_documents(project, Report()))["tools.conf"] == "# new"


def test_only_what_the_lines_need_is_added(read, settings_of):
    more = (
        "T4\tPlace 16 21\tthere\nE2\tBinding:T2 Theme:T1 At:T4\nR1\tNear Arg1:T1 Arg2:T4\n"
        "R2\tNear Arg1:T1 Arg2:T3\nA2\tLevel T4 none\nA3\tNew T1\n"
    )
    written = settings_of(read(SETTINGS | NOTES | {"n.ann": LINES + more}))
    assert difference(CONF, written["annotation.conf"]) == (
        ["\tBinding  Theme+:<CORE>, Cause?:<EVENT>", "Level     Arg:Protein, Value:low|high"],
        [
            "Place",
            "Near\tArg1:Protein, Arg2:Place|Protein, <REL-TYPE>:symmetric",
            "\tBinding\tTheme+:Protein|Site, Cause?:<EVENT>, At*:Place",
            "Level\tArg:Protein|Place, Value:low|high|none",
            "New\tArg:Protein",
        ],
    )


def test_a_conf_that_lacks_sections_gains_them(read, tmp_path):
    exported(
        *read({"annotation.conf": "[entities]\nDrug", "n.txt": TEXT, "n.ann": ANN}), tmp_path / "o"
    )
    assert objections(tmp_path / "o") == []


def test_different_confs_become_one_that_allows_them_all(read, settings_of, report):
    other = (
        "[entities]\n!Thing\n\tGene\n[events]\nBinding Theme:Thing, Cause*:Gene, By:Gene\n"
        "Loss Theme{2}:Thing\n[attributes]\nLevel Arg:Gene, Value:mid\n"
    )
    files = {"z/annotation.conf": other, "z/visual.conf": "#", "z/z.txt": WORDS, "z/z.ann": ""}
    written = settings_of(read(SETTINGS | NOTES | files))
    assert difference(CONF, written.pop("annotation.conf"))[1] == [
        "Gene",
        "\tBinding\tTheme+:Protein|Site|Gene, Cause*:<EVENT>|Gene, By?:Gene",
        "Loss\tTheme{2}:Gene",
        "Level\tArg:Protein|Gene, Value:low|high|mid",
    ]
    assert written.items() < SETTINGS.items()
    assert (
        report.notices["Settings files left out, as an earlier note has another of that name"] == 1
    )


def test_free_text_that_our_conf_lists_goes_with_its_span(tmp_path, settings_of):
    scheme = Scheme((Label("a"),), (Attribute("by", free_text=True, labels=("a",)),))
    spans = Entity(0, 4, "a", {"by": "Quill"}), Entity(5, 10, "a", {"by": "Rook"})
    exported(Document("n", WORDS, spans, scheme=scheme), tmp_path / "first")
    (back,) = read_documents([tmp_path / "first"], Report())
    conf = settings_of([back.mapped(lambda each: each if each.start else None)])["annotation.conf"]
    assert conf.splitlines()[-2:] == ["# Free text: by", "by\tArg:a, Value:Rook"]


@pytest.mark.parametrize("ends", ["Anaphor:T3 Antecedent:T1", "Antecedent:T1 Anaphor:T3"])
def test_the_conf_gives_named_roles_their_direction(read, tmp_path, ends):
    ann = f"{SPANS}R1\tCoref {ends}\n"
    notes = read(SETTINGS | NOTES | {"o.ann": ann})
    # The second note of a jsonl file comes without the conf.
    for note in (notes[1], by_jsonl(notes, tmp_path / "n.jsonl")[1]):
        assert exported(note, tmp_path / "out") == ann
        for each in (note, *read_documents([tmp_path / "out"], Report())):
            assert [(r.source.id, r.target.id) for r in each.relations] == [("T1", "T3")]


def test_a_new_relation_takes_the_roles_of_the_conf(read, tmp_path):
    note, _ = read(SETTINGS | NOTES)
    note = replace(note, relations=(Relation("Coref", *note.entities[::2]),))
    assert exported(note, tmp_path / "out") == f"{LINES}R1\tCoref Antecedent:T1 Anaphor:T3\n"
