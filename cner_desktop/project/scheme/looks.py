"""Shares out the labels' keys and colours, and hides labels. None of it changes a span."""

from collections.abc import Collection, Mapping, Sequence

from cner_desktop.palette import spare_colour
from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import HIDDEN_LABELS
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.scheme.label_set import LabelSet, StoredLabel
from cner_desktop.project.scheme.usage import read_usage
from cner_desktop.project.storage import tables
from cner_model.annotations.scheme_files import LABEL_KEYS


def set_hidden(project: Project, label_id: str, hidden: bool) -> None:
    """In this file alone. The label is no longer offered, and its spans stay in view."""
    with project.edit("Hide a label" if hidden else "Show a label") as edit:
        others = {each.id for each in LabelSet.read(edit.connection) if each.hidden} - {label_id}
        edit.put(
            tables.state, HIDDEN_LABELS, value=sorted(others | {label_id} if hidden else others)
        )


def key_the_commonest(project: Project) -> None:
    """By confirmed spans, and then by suggested ones. The commonest gets the first key."""
    usage = read_usage(project)
    confirmed, suggested = usage.spans.by_taker, usage.suggested_spans.by_taker
    with project.edit("Give the keys to the commonest labels") as edit:
        labels = list(LabelSet.read(edit.connection))
        shown = (each for each in labels if not each.hidden)
        ranked = sorted(shown, key=lambda each: (-confirmed[each.name], -suggested[each.name]))
        _put_keys(edit, labels, dict(zip((each.id for each in ranked), LABEL_KEYS, strict=False)))


def share_keys(
    edit: Edit, among: Collection[str], uses: Mapping[str, int], *, afresh: bool
) -> None:
    """Gives the keys that other labels leave free to the commonest of the named ones.

    Unless `afresh`, one that still deserves a key keeps its own, as someone may have learnt it.
    """
    labels = list(LabelSet.read(edit.connection))
    sharing = [each for each in labels if each.name in among]
    others = {each.key for each in labels if each.name not in among}
    free = [key for key in LABEL_KEYS if key not in others]
    deserving = sorted(sharing, key=lambda each: -uses.get(each.name, 0))[: len(free)]
    keys = {} if afresh else {each.id: each.key for each in deserving if each.key}
    left = [key for key in free if key not in keys.values()]
    keys |= zip([each.id for each in deserving if each.id not in keys], left, strict=False)
    _put_keys(edit, sharing, keys)


def share_colours(edit: Edit, among: Collection[str], uses: Mapping[str, int]) -> None:
    """The named labels exchange colours, so that the commonest have the most distinct."""
    sharing = [each for each in LabelSet.read(edit.connection) if each.name in among]
    ranked = sorted(sharing, key=lambda each: -uses.get(each.name, 0))
    pairs = zip(ranked, sharing, strict=True)
    edit.put_all(tables.labels, ({"id": new.id, "colour": old.colour} for new, old in pairs))


def repeat_colours(labels: LabelSet) -> dict[str, str]:
    """By id, a better colour for each label that has an earlier one's, if there is a better."""
    taken = [each.colour.upper() for each in labels]
    better = {}
    for number, label in enumerate(labels):
        own, spare = taken[number], spare_colour(taken)
        if own in taken[:number] and taken.count(spare) + 1 < taken.count(own):
            better[label.id] = taken[number] = spare
    return better


def tell_colours_apart(project: Project) -> None:
    with project.edit("Give each label its own colour") as edit:
        better = repeat_colours(LabelSet.read(edit.connection))
        edit.put_all(tables.labels, ({"id": id, "colour": new} for id, new in better.items()))


def _put_keys(edit: Edit, labels: Sequence[StoredLabel], keys: Mapping[str, str]) -> None:
    edit.put_all(tables.labels, ({"id": each.id, "key": keys.get(each.id)} for each in labels))
