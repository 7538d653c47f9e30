import ast
import re
from pathlib import Path

import pytest

import cner_desktop
import cner_model
from cner_desktop.app.host.advice import for_the_window
from cner_desktop.formats import Columns
from cner_desktop.formats.columns import settled
from cner_model import CnerError

_COMMAND_LINE = re.compile(r"(^|[\s(`])(--[a-z]|cner [a-z])")
# What only commands and scripts run, and a style sheet.
_NEVER_SHOWN = (
    "cli/",
    "api/",
    "research/",
    "jobs/inputs.py",
    "jobs/training/to_folder.py",
    "formats/reports/page.py",
    "app/host/advice.py",
)


def messages_in(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [n.value for n in constants if isinstance(n.value, str) and n not in docstrings]


def test_no_message_that_can_reach_the_window_quotes_the_command_line():
    quoting = [
        (path.name, message)
        for package in (cner_desktop, cner_model)
        for root in [Path(package.__file__).parent]
        for path in root.rglob("*.py")
        if not path.relative_to(root).as_posix().startswith(_NEVER_SHOWN)
        for message in messages_in(path)
        if _COMMAND_LINE.search(for_the_window(message))
    ]
    assert quoting == []


@pytest.mark.parametrize(
    ("header", "chosen"),
    [
        (["a", "b"], Columns()),
        (["text", "body"], Columns()),
        (["text", "mrn", "nhs no"], Columns()),
        (["text"], Columns(id="key")),
    ],
)
def test_nor_does_advice_on_columns(user, header, chosen):
    with pytest.raises(CnerError, match="-column") as refusal:
        settled(header, [], chosen)
    user.will_answer("OK")
    user.show_failure(refusal.value)
    assert "--" not in user.heard[0]
