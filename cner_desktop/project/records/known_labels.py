"""The labels that a note was finished under, as its review stores them.

A few are listed by id. A longer list is stored once, as a page named by its digest, so that a
project's size does not grow with its notes times its labels.
"""

import hashlib
from collections.abc import Collection

from sqlalchemy import Connection

from cner_desktop.project.records.edits import Edit
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id

PAGE_PREFIX = "labels:"
_MOST_LISTED = 8
# The same in every copy of the project, so that such pages merge with no conflict.
_VERSION = {"lineage": "", "changed_at": "", "changed_by": "", "deleted": False}


def stored_form(edit: Edit, label_ids: Collection[str]) -> list[str]:
    if len(label_ids) <= _MOST_LISTED:
        return sorted(label_ids)
    text = " ".join(sorted(label_ids))
    page = PAGE_PREFIX + hashlib.sha256(text.encode()).hexdigest()[:32]
    edit.keep(tables.pages, {"id": page, "text": text, **_VERSION})
    return [page]


def ids_in(connection: Connection, stored: Collection[str]) -> set[str]:
    pages = [each for each in stored if each.startswith(PAGE_PREFIX)]
    found = rows_by_id(connection, tables.pages, pages).values()
    return {*stored, *(id for page in found for id in page["text"].split())} - {*pages}
