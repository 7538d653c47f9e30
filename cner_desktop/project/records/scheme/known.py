"""What the scheme held when a note was finished, as its review stores it.

A few parts are listed by id. A longer list is stored once, as a page named by its digest, so that a
project's size does not grow with its notes times its labels.
"""

import hashlib
from collections.abc import Collection
from urllib.parse import quote

from sqlalchemy import Connection

from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.scheme.stored import StoredScheme
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id
from cner_model.annotations.schemes import Known

PAGE_PREFIX = "labels:"
_MOST_LISTED = 8
# The same in every copy of the project, so that such pages merge with no conflict.
_VERSION = {"version_vector": "", "changed_at": "", "changed_by": "", "deleted": False}


def part_ids(stored: StoredScheme, known: Known) -> set[str]:
    return {
        *(label.id for name in known.labels if (label := stored.labels.named(name))),
        *map(attribute_id, known.attributes),
        *map(relation_id, known.relations),
    }


def known_among(stored: StoredScheme, ids: Collection[str]) -> Known:
    """Under today's names, and less the parts that have left the scheme."""
    return Known(
        frozenset(label.name for label in stored.labels if label.id in ids),
        frozenset(name for name in stored.known.attributes if attribute_id(name) in ids),
        frozenset(name for name in stored.known.relations if relation_id(name) in ids),
    )


def stored_form(edit: Edit, ids: Collection[str]) -> list[str]:
    if len(ids) <= _MOST_LISTED:
        return sorted(ids)
    text = " ".join(sorted(ids))
    page = PAGE_PREFIX + hashlib.sha256(text.encode()).hexdigest()[:32]
    edit.keep(tables.pages, {"id": page, "text": text, **_VERSION})
    return [page]


def ids_in(connection: Connection, stored: Collection[str]) -> set[str]:
    pages = [each for each in stored if each.startswith(PAGE_PREFIX)]
    found = rows_by_id(connection, tables.pages, pages).values()
    return {*stored, *(id for page in found for id in page["text"].split())} - {*pages}


def attribute_id(name: str) -> str:
    return f"attribute:{quote(name)}"


def relation_id(name: str) -> str:
    return f"relation:{quote(name)}"
