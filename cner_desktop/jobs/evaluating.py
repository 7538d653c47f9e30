"""Pairs predicted notes with gold ones, on the gold text's offsets."""

from pathlib import Path

from cner_desktop.formats import Report
from cner_desktop.formats.columns import listed
from cner_desktop.formats.reading import distinct
from cner_desktop.jobs.inputs import Wanted, read_inputs
from cner_desktop.phrasing import plural
from cner_desktop.project.storage.folders import is_project
from cner_model import CnerError, Entity
from cner_model.text.alignment import aligned

Spans = tuple[Entity, ...]


def paired_spans(gold: Path, predicted: Path, report: Report) -> dict[str, tuple[Spans, Spans]]:
    """By note id. A note that one side lacks has no spans there, as in i2b2's scorer."""
    truths = {n.id: n for n in distinct(read_inputs([gold], report, Wanted.FINISHED), report)}
    faults = len(report.faults)
    guesses = {
        n.id: n for n in distinct(read_inputs([predicted], report, Wanted.SUGGESTIONS), report)
    }
    if len(report.faults) > faults and not guesses:
        raise CnerError("\n".join(report.faults))
    pairs: dict[str, tuple[Spans, Spans]] = {}
    unfinished = []
    for note_id, truth in truths.items():
        guess = guesses.pop(note_id, None)
        if truth.entities is None:
            report.notice("Notes not scored, as the gold side has no labels for them", note_id)
        elif not truth.is_finished:
            unfinished.append(note_id)
        elif guess is None:
            report.notice("Notes with no prediction, counted as missed", note_id)
            pairs[note_id] = truth.entities, ()
        else:
            with report.guard(predicted):
                found = aligned(guess, truth.text).entities or ()
                pairs[note_id] = truth.entities, (judged := tuple(truth.judged(found)))
                for span in set(found) - set(judged):
                    report.notice(
                        "Predictions not judged, as the note was finished without their label",
                        span.label,
                    )
    if unfinished:
        report.refuse(
            gold,
            f"gold is what a person finished, so {plural(len(unfinished), 'note')} of model output "
            f"or unfinished work went unscored: {listed(unfinished)}. "
            "Is the gold side named first?",
        )
    for note_id, guess in guesses.items() if pairs else ():
        # A project's unfinished notes have no answer yet, which is not an answer of "none".
        if is_project(gold):
            report.notice("Notes not scored, as they are not finished", note_id)
        else:
            report.notice("Predicted notes that the gold side lacks, counted as wrong", note_id)
            pairs[note_id] = (), guess.entities or ()
    return pairs
