"""Joins our labels, which hold only offsets, to the public texts that they were made on."""

import csv
import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from cner_desktop.formats import Report, read_documents
from cner_model import CnerError, Document, Entity, Relation
from cner_model.annotations.built_in import CHART_REVIEW, CONCEPTS
from cner_resources import fictional_notes

_GITHUB = "https://github.com/{}/archive/{}.zip"
ARCHIVES = {
    "aci-bench": _GITHUB.format("wyim/aci-bench", "b909b2bb"),
    "maccrobat": _GITHUB.format("Kaushik-46/MedNer", "eadb3161"),
    "mts-dialog": _GITHUB.format("abachaa/MTS-Dialog", "3ff08019"),
    "primock57": _GITHUB.format("babylonhealth/primock57", "cd2ac707"),
    "drug-names": _GITHUB.format("fastdatascience/drug_named_entity_recognition", "f61dff85"),
    "symptoms": _GITHUB.format("DiseaseOntology/SymptomOntology", "main"),
    "drug-strengths": _GITHUB.format("GiulianoTaliano/pill-o-clock", "27ee0b5e"),
    "icd-9": "https://www.cms.gov/Medicare/Coding/ICD9ProviderDiagnosticCodes/Downloads/"
    "ICD-9-CM-v32-master-descriptions.zip",
}
_LABELS = Path(__file__).parent / "labels"
_FIELDS = ("note", "section_text", "text")


def fetch(folder: Path) -> None:
    for name, address in ARCHIVES.items():
        if not (folder / name).exists():
            with urlopen(address) as reply, zipfile.ZipFile(io.BytesIO(reply.read())) as archive:
                archive.extractall(folder / f"{name}.part")
            (folder / f"{name}.part").rename(folder / name)


def training_files(folders: Sequence[Path]) -> list[list[Document]]:
    """The notes of each file, in order. A text is known by its digest, wherever it lies."""
    texts = {
        hashlib.sha256(form.encode(errors="replace")).hexdigest()[:16]: form
        for folder in folders
        for path in folder.rglob("*")
        for text in _texts_in(path)
        for form in (text, text.strip(), text.replace("\r\n", "\n"))
    }
    files = [list(read_documents([path], Report())) for path in fictional_notes()]
    for path in sorted(_LABELS.glob("*.jsonl")):
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        if missing := [record["id"] for record in records if record["digest"] not in texts]:
            raise CnerError(
                f"{len(missing)} texts of {path.stem} are missing, such as {missing[0]}."
            )
        files.append([_labelled(record, texts[record["digest"]]) for record in records])
    return files


def _labelled(record: Mapping[str, Any], text: str) -> Document:
    """A span is its edges, its label and its attribute's value. A detail is two spans' numbers."""
    scheme = CHART_REVIEW if "details" in record else CONCEPTS
    entities = tuple(
        Entity(start, end, label, {each.name: value for each in scheme.attributes_of(label)})
        for start, end, label, value in record["spans"]
    )
    details = (Relation("detail", entities[a], entities[b]) for a, b in record.get("details", ()))
    return Document(record["id"], text, entities, tuple(details), known=scheme.known)


def _texts_in(path: Path) -> Iterator[str]:
    if path.suffix not in (".txt", ".csv", ".json", ".jsonl") or not path.is_file():
        return
    content = path.read_bytes().decode("utf-8-sig", errors="replace")
    records: list[object] = [{"text": content}]
    try:
        if path.suffix == ".csv":
            records = list(csv.DictReader(io.StringIO(content, newline="")))
        elif path.suffix != ".txt":
            parts = content.strip().split("\n") if path.suffix == ".jsonl" else [content]
            records = [json.loads(part) for part in parts]
    except (csv.Error, ValueError):
        return
    for record in records:
        values = map(record.get, _FIELDS) if isinstance(record, dict) else ()
        yield from (value for value in values if isinstance(value, str))
