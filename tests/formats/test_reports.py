import csv
from dataclasses import replace
from html.parser import HTMLParser

import openpyxl
import pytest

from cner_desktop.formats import WRITABLE, write_documents
from cner_desktop.formats.reports.concepts import ConceptFilter, confirmed_in
from cner_model import Document, Entity
from cner_model.annotations.entities import Code, Relation

TEXT = "Stopped warfarin 5 mg. No left or right pain."
DRUG = Entity(8, 16, "treatment", {"use": "stopped"}, codes=(Code("RxNorm", "11289", "warfarin"),))
DOSE = Entity(17, 21, "dose")
PAIN = Entity(26, 44, "problem", {"assertion": "absent"}, gaps=((30, 40),))
DETAIL = Relation("detail", DRUG, DOSE, {"source": "pharmacy"})
NOTE = Document("n", TEXT, (DRUG, DOSE, PAIN), (DETAIL,), date="2024-03-18", meta={"ward": "7"})
PLAIN_COLUMNS = [
    *("patient_id", "note_id", "concept_text", "start", "end", "label", "assertion", "status"),
    *("context", "annotator", "score"),
]


@pytest.fixture
def export(tmp_path, report):
    def run(name, *notes):
        write_documents(notes, out := tmp_path / f"out.{name}", WRITABLE[name], report)
        return out

    return run


@pytest.fixture(params=["csv", "xlsx"])
def table(request, export):
    def run(*notes):
        out = export(request.param, *notes)
        if request.param == "csv":
            header, *rows = csv.reader(out.read_text("utf-8-sig").splitlines())
        else:
            header, *rows = openpyxl.load_workbook(out).active.values
        return [{k: v or "" for k, v in zip(header, row, strict=True)} for row in rows]

    return run


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements = []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.elements.append({"tag": tag, **dict(attrs)})

    def handle_data(self, data):
        if self.elements:
            self.elements[-1].setdefault("text", data)

    def all(self, tag):
        return [each for each in self.elements if each["tag"] == tag]


def test_plain_notes_get_no_further_columns(table):
    note = Document("n", TEXT, (Entity(40, 44, "problem", {"assertion": "absent"}),))
    (row,) = table(replace(note, meta={"codes": "x"}))
    assert list(row) == [*PLAIN_COLUMNS, "codes"]


def test_the_table_gives_all_that_is_said_of_a_concept(table, report):
    plain, drug, dose, pain = table(Document("plain", TEXT, (DOSE,)), NOTE)
    more = ["date", "use", "fragments", "codes", "relations", "ward"]
    assert list(plain) == PLAIN_COLUMNS + more
    assert [[row[name] for name in more[:-1]] for row in (plain, drug, dose, pain)] == [
        [""] * 5,
        [
            "2024-03-18",
            "stopped",
            "",
            "RxNorm 11289 (warfarin)",
            "detail (source: pharmacy) → 5 mg (dose)",
        ],
        [
            "2024-03-18",
            "",
            "",
            "",
            "detail (source: pharmacy) ← warfarin (treatment, use: stopped)",
        ],
        ["2024-03-18", "", "26-30; 40-44", "", ""],
    ]
    assert (pain["concept_text"], report.notices) == ("left pain", {})


def test_a_relation_says_which_of_two_namesakes_it_means_and_that_it_is_suggested(table):
    drug, first, second = Entity(0, 5, "drug"), Entity(6, 10, "dose"), Entity(12, 16, "dose")
    detail = Relation("detail", drug, second, score=0.8)
    rows = table(Document("n", "Lasix 5 mg, 5 mg", (drug, first, second), (detail,)))
    assert rows[0]["relations"] == "detail (suggested, score 0.80) → 5 mg (dose, at 12)"


def test_every_column_has_a_name_of_its_own(table):
    dose = DOSE._replace(attributes={"status": "a", "date": "b", "ward": "c"})
    (row,) = table(replace(NOTE, entities=(dose,), relations=(), meta={"ward": "d", "date": "e"}))
    assert dict(list(row.items())[len(PLAIN_COLUMNS) :]) == {
        "date": "2024-03-18",
        "status (attribute)": "a",
        "date (attribute)": "b",
        "ward": "c",
        "ward (metadata)": "d",
        "date (metadata)": "e",
    }


def test_the_page_shows_fragments_attributes_and_relations(export):
    page = Page(export("html", NOTE))
    assert [(m["text"], m["data-label"]) for m in page.all("mark") if "title" in m] == [
        ("warfarin", "#1 treatment, use: stopped, RxNorm 11289 (warfarin)"),
        ("5 mg", "#2 dose"),
        ("left", "#3 …"),
        ("pain", "#3 problem, absent"),
    ]
    assert [cell["text"] for cell in page.all("td")][1:] == [
        "detail",
        "5 mg (#2 dose)",
        "source: pharmacy, confirmed",
    ]
    assert "Date: 2024-03-18" in page.all("p")[-1]["text"]


def test_users_names_and_values_stay_text(export):
    typed = '=1+1"><img src=x>'
    odd = Entity(0, 7, "a", {typed: typed}, codes=(Code(typed, typed),))
    note = Document("n", TEXT, (odd,), (Relation(typed, odd, odd, {typed: typed}),))
    page = Page(export("html", note))
    assert (page.all("img"), page.all("td")[1]["text"]) == ([], typed)
    sheet = openpyxl.load_workbook(export("xlsx", note)).active
    assert [cell.data_type for row in sheet for cell in row if typed in str(cell.value)] == [
        "s"
    ] * 4
    rows = csv.reader(export("csv", note).read_text("utf-8-sig").splitlines())
    assert [cell[0] for row in rows for cell in row if typed in cell] == ["'"] * 4


def test_a_filter_goes_by_any_attribute_and_a_relation_goes_with_its_end():
    kept = ConceptFilter(attributes={"use": ["given", None]}).applied(NOTE)
    assert (kept.entities, kept.relations) == ((DOSE, PAIN), ())
    kept = ConceptFilter(attributes={"assertion": [None]}).applied(NOTE)
    assert (kept.entities, kept.relations) == ((DRUG, DOSE), (DETAIL,))


def test_filtering_never_turns_suggestions_into_a_persons_work():
    drug, dose = (each._replace(person="ana") for each in (DRUG, DOSE))
    detail = Relation("detail", drug, dose, score=0.4)
    draft = Document("n", TEXT, (drug, dose, PAIN), (detail,), annotator="ana")
    assert list(map(confirmed_in(draft), (drug, PAIN, detail))) == [True, False, False]
    sure = ConceptFilter(least_score=0.5).applied(draft)
    assert (len(sure.entities), sure.relations, sure.is_finished) == (3, (), False)
    problems = ConceptFilter(labels=["problem"]).applied(draft)
    assert (problems.entities, confirmed_in(problems)(PAIN)) == ((PAIN,), False)
