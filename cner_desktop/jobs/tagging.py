"""Runs a model over notes that are in no project."""

import multiprocessing
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import tee
from pathlib import Path

from cner_model import CnerError, Document, Entity, Tagger
from cner_model.tagger import blocks_of

_MOST_ON_WINDOWS = 61


def tag_documents(
    folder: Path, documents: Iterable[Document], *, device: str = "auto", workers: int = 1
) -> Iterator[Document]:
    """The documents with the model's spans in place of any that they had."""
    notes, read_ahead = tee(documents)
    texts = (each.text for each in read_ahead)
    if workers == 1:
        found = Tagger.load(folder, device=device).find(texts)
    else:
        found = _tag_in_processes(folder, texts, workers)
    for spans, note in zip(found, notes, strict=True):
        yield replace(
            note,
            entities=tuple(spans),
            finished=False,
            annotator=None,
            known=None,
            relations=(),
            kept={},
        )


def _tag_in_processes(folder: Path, texts: Iterable[str], workers: int) -> Iterator[list[Entity]]:
    from cner_desktop.jobs.child import follow_parent

    workers = min(workers, _MOST_ON_WINDOWS) if sys.platform == "win32" else workers
    waiting: deque[Future[list[list[Entity]]]] = deque()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), follow_parent)
    try:
        for block in blocks_of(texts):
            waiting.append(pool.submit(_tag_block, folder, block))
            # Reading stays only a little ahead, so that memory stays level.
            if len(waiting) > 2 * workers:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenExecutor as error:
        raise CnerError("A worker stopped, perhaps for lack of memory. Try fewer.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _tag_block(folder: Path, texts: list[str]) -> list[list[Entity]]:
    return list(_tagger(folder).find(texts))


@cache
def _tagger(folder: Path) -> Tagger:
    return Tagger.load(folder, device="cpu", threads=1)
