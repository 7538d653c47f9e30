import gzip
import io

import openpyxl
import pytest

from cner_desktop.formats import Columns
from cner_desktop.formats.io import limits
from cner_model import Document

TEXT = 'Café-au-lait spots; "mild",\nno fever.'
QUOTED = '"Café-au-lait spots; ""mild"",\nno fever."'
EXPECTED = [Document("007", TEXT, patient="p1", meta={"Ward": "East"})]


def table(header="note_id,patient_id,Ward,text", separator=","):
    return f"{header.replace(',', separator)}\n{separator.join(['007', 'p1', 'East', QUOTED])}\n"


def workbook(*rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        {"t.csv": table()},
        {"t.csv": table(separator=";")},
        {"t.tsv": table(separator="\t")},
        {"t.txt": table(separator="\t").encode("utf-16")},
        {"t.csv": table().encode("utf-8-sig")},
        {"t.csv": table().encode("cp1252")},
        {"t.csv": f"Notes for March,,,\n\n{table()},,,\n\n"},
        {"t.csv": f"sep=;\n{table(separator=';')}"},
        {"T.CSV": table("Note ID, MRN ,Ward,NOTE TEXT")},
        {"t.csv.gz": gzip.compress(table().encode())},
        {
            "t.xlsx": workbook(
                ["March"], [], ["ID", "Patient", "Ward", "Text"], ["007", "p1", "East", TEXT]
            )
        },
    ],
    ids=lambda files: next(iter(files)),
)
def test_tables_as_people_save_them(read, report, files):
    assert (read(files), report.faults) == (EXPECTED, [])


@pytest.mark.parametrize(
    "content",
    [
        "ROW_ID,SUBJECT_ID,HADM_ID,ISERROR,TEXT\n5,9,1,,Rash\n6,9,1,1,Retracted\n",
        "note_id,subject_id,hadm_id,note_type,note_seq,text\n5,9,1,DS,2,Rash\n",
        "note_id,person_id,note_title,note_text,note_source_value\n5,9,Visit,Rash,x\n",
    ],
    ids=["MIMIC-III", "MIMIC-IV", "OMOP"],
)
def test_hospital_tables(read, content):
    assert [(n.id, n.patient, n.text) for n in read({"t.csv": content})] == [("5", "9", "Rash")]


def test_an_unclear_column_names_the_candidates_and_the_flag(read, report):
    files = {"t.csv": "Report,Narrative\nan x-ray,a rash\n"}
    assert read(files) == []
    assert '"Report" or "Narrative". Choose one with --text-column' in report.faults[0]
    (note,) = read(files, columns=Columns(text="narrative"))
    assert (note.id, note.text) == ("t-1", "a rash")


def test_a_note_at_the_limit_arrives_and_a_longer_one_is_refused(read, report):
    longest = "a" * limits.NOTE_CHARACTERS
    notes = read({"t.csv": f"id,text\n1,{longest}\n2,{longest}a\n3,Rash\n"})
    assert [note.id for note in notes] == ["1", "3"]
    assert limits.TOO_LONG in report.faults[0]
