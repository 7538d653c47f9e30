"""Where a project keeps things, and how they are spelt."""

import re

from cner_desktop.formats.annotations.common.offsets import Counting
from cner_model.annotations.entities import Code

ENDING = ".knowtator.xml"
TEXT, LABELS = ".txt", f".txt{ENDING}"
FOLDERS = {TEXT: "corpus", LABELS: "saved"}
SCHEMA_FOLDER, SCHEMA_FILE = "config", "projectschema.xml"
COUNTING = Counting.UTF16 | Counting.CRLF_AS_ONE

# The only terminology that eHOST knows, whose codes are the values of an attribute.
UMLS = "UMLS"
CODE_ATTRIBUTE = "UMLS concept"
_CONCEPT = re.compile(r"CUI: *\[([^\]\s]+)\]; *LABEL: *\[(.*)\]")


def value_for(code: Code) -> str | None:
    value = f"CUI: [{code.code}];  LABEL: [{code.name}]"
    return value if code_for(value) == code else None


def code_for(value: str) -> Code | None:
    return Code(UMLS, *found.groups()) if (found := _CONCEPT.fullmatch(value)) else None
