"""How each entity of the open note is drawn."""

from functools import lru_cache

from cner_desktop.app.review.wording import disputed_tags, tags_of
from cner_desktop.app.session import Session
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.ui.note.highlights import Look
from cner_model.annotations.entities import Entity
from cner_model.annotations.schemes import UNDECIDED

_LOOKS_KEPT = 2000


class Looks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._usual = lru_cache(maxsize=_LOOKS_KEPT)(self._work_out)
        session.scheme_changed.connect(self._usual.cache_clear)

    def of(self, entity: Entity) -> Look:
        session = self._session
        if entity.is_confirmed or not isinstance(session.review, Adjudication):
            return self._usual(entity)
        label, claims = session.labels[entity.label], session.review.claims[entity.key]
        tags = disputed_tags(claims, label.name, session.scheme)
        return Look(label.colour, tags, confirmed=False, doubtful=True)

    def _work_out(self, entity: Entity) -> Look:
        session = self._session
        label = session.labels[entity.label]
        doubts = entity.doubts(session.preferences.doubtful_below)
        tags = tags_of(entity, label.name, session.scheme, doubts, session.unjudged(entity))
        is_in_doubt = session.is_doubtful(entity) or UNDECIDED in entity.attributes.values()
        return Look(label.colour, tags, entity.is_confirmed, is_in_doubt)
