"""The order in which labels are offered, and finding one by typing part of its name."""

import re
from collections.abc import Iterable

from cner_desktop.app.review.reviewer import Reviewer
from cner_desktop.app.session import Session
from cner_desktop.project.records.scheme.label_set import StoredLabel
from cner_model.annotations.scheme_files import LABEL_KEYS

_RECENT = "recent_labels"
_MOST_RECENT = 8


def by_name(labels: Iterable[StoredLabel]) -> list[StoredLabel]:
    return sorted(labels, key=lambda label: label.name.casefold())


def by_key(labels: Iterable[StoredLabel]) -> list[StoredLabel]:
    """As the keys lie on the keyboard, and then by name."""
    keys = (*LABEL_KEYS, None)
    return sorted(by_name(labels), key=lambda label: keys.index(label.key))


class LabelFinder:
    def __init__(self, session: Session, reviewer: Reviewer) -> None:
        self._session, self._reviewer = session, reviewer
        self.recent: list[str] = session.project.recall(_RECENT, [])

    def matches(self, typed: str, *, hidden: bool = False) -> list[StoredLabel]:
        """A whole name comes first, then those chosen lately, and then the closest.

        Of equals, one with a key is likely to be the commoner.
        """
        wanted = _words(typed)
        lately = {id: number for number, id in enumerate(self.recent)}
        ranks = {
            label: (
                closeness > 0,
                lately.get(label.id, len(lately)),
                closeness,
                bool(wanted) and not label.key,
            )
            for label in by_name(self._session.labels)
            if label.hidden == hidden and (closeness := _closeness(label.name, wanted)) is not None
        }
        return sorted(ranks, key=ranks.__getitem__)

    def choose(self, label_id: str) -> None:
        self._reviewer.apply_label(label_id)
        if self.recent[:1] != [label_id]:
            self.recent = list(dict.fromkeys([label_id, *self.recent]))[:_MOST_RECENT]
            self._session.remember(_RECENT, self.recent)


def _closeness(name: str, wanted: list[str]) -> int | None:
    """From 0 for the whole name. None if it does not match."""
    words = _words(name)
    whole, typed = " ".join(words), " ".join(wanted)
    tests = (
        whole == typed,
        whole.startswith(typed),
        all(any(word.startswith(part) for word in words) for part in wanted),
        all(part in whole for part in wanted),
        "".join(word[0] for word in words).startswith(typed),
    )
    return tests.index(True) if any(tests) else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s_-]+", text.casefold())
