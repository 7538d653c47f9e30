"""A thousand kills that cut work short, shared among the kinds of work."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.common import show
from tests.project.kills import WORK, kill_at_random, prepare

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        template, each = Path(scratch) / "template", -(-1000 // len(WORK))
        prepare(template)
        for work in WORK:
            made = kill_at_random(work, template, Path(scratch) / "work", each)
            show(
                f"{work.__name__}: kills survived, and of them before its end",
                f"{made}, {each}",
            )
