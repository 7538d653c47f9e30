import json
import sys
from pathlib import Path

import pytest

TEXT = "She denies chest pain.\nTakes aspirin/heparin for N/V/D.\n"
PAIN = {"start": 11, "end": 21, "label": "problem"}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX processes and files")


def save(name, content):
    """Text, or a list of records for a jsonl file."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
    Path(name).write_text(text, "utf-8")
