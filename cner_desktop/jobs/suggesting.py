"""Runs a model over a project's notes."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from cner_desktop.jobs.child import Link
from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import note_texts
from cner_desktop.project.review.suggestions import not_run_by, save_suggestions
from cner_desktop.project.storage.rows import chunks

if TYPE_CHECKING:
    from cner_model import Tagger

WORK = f"{__name__}:work"
_NOTES_A_TRANSACTION = 50


def suggest_all(project: Project, tagger: "Tagger", progress: Callable[[int, int], None]) -> int:
    """Saves as it goes, so a run that is stopped goes on where it was. Returns the notes done."""
    model_id = str(tagger.description.id)
    pending = not_run_by(project, model_id)
    pages = list(chunks(pending, _NOTES_A_TRANSACTION))
    found = tagger.find(text for page in pages for text in note_texts(project, page).values())
    done = 0
    for page in pages:
        save_suggestions(project, model_id, {note_id: next(found) for note_id in page})
        done += len(page)
        progress(done, len(pending))
    return done


def work(link: Link, folder: Path, device: str) -> None:
    """Answers each {note id: text} with the model's id and {note id: spans}, until sent None."""
    from cner_model import Tagger

    tagger = Tagger.load(folder, device=device)
    while (texts := link.recv()) is not None:
        found = dict(zip(texts, tagger.find(texts.values()), strict=True))
        link.send((str(tagger.description.id), found))
