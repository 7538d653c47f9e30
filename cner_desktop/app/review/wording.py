"""How an entity is put in words: on its tag, and in lists. The scheme supplies every title."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cner_model.annotations.entities import Entity
from cner_model.annotations.schemes import FLAG, Attribute, Scheme
from cner_model.text.phrases import REMEMBERED

# An attribute may hold free text.
_LONGEST_ON_A_TAG = 24
# On a suggestion that repeats a phrase which the user has marked.
REMEMBERED_SIGN = "↺"


class Value(NamedTuple):
    attribute: str
    title: str
    is_default: bool


def values_of(held: Mapping[str, str], scheme: Scheme) -> list[Value]:
    """By the attribute's name, so that every entity lists them in one order."""
    values = []
    for name, value in sorted(held.items()):
        attribute = scheme.attribute(name) or Attribute(name)
        title = " ".join(attribute.title(value).split())
        values.append(Value(name, title, value == attribute.default))
    return values


def score_text(score: float | None) -> str:
    """Rounded down: a model is never certain."""
    return "" if score is None else f"{min(99, int(100 * score))}%"


def code_texts(entity: Entity) -> list[str]:
    return [f"{code.system} {code.code}" for code in entity.codes]


def in_full(entity: Entity, scheme: Scheme) -> list[str]:
    """A line for each attribute and each code."""
    values = [
        name if entity.attributes[name] == FLAG else f"{name}: {title}"
        for name, title, _ in values_of(entity.attributes, scheme)
    ]
    codes = zip(code_texts(entity), entity.codes, strict=True)
    return values + [f"{text} ({code.name})" if code.name else text for text, code in codes]


def tags_of(
    entity: Entity,
    label: str,
    scheme: Scheme,
    doubts: Mapping[str | None, float],
    unjudged: Sequence[str] = (),
) -> tuple[str, ...]:
    """From fullest to shortest. A default goes without saying, unless it is in doubt.

    A question mark follows what is doubted: a value, or for the span itself, the whole tag.
    """
    said = [
        (_clipped(each.title), doubts.get(each.attribute))
        for each in values_of(entity.attributes, scheme)
        if not each.is_default or each.attribute in doubts
    ]
    scored = [title if score is None else f"{title}? {score_text(score)}" for title, score in said]

    def marked(length: int | None) -> list[str]:
        return [title[:length] + "?" * (score is not None) for title, score in said]

    doubt = f"{score_text(doubts[None])}?" if None in doubts else ""
    asked = [f"{name}?" for name in unjudged]
    source = REMEMBERED_SIGN * (entity.model == REMEMBERED and not entity.is_confirmed)
    forms = (
        (source, label, *scored, *asked, *code_texts(entity), doubt),
        (source, label, *marked(None), *(asked or [doubt[-1:]])),
        (source, label[:4], *marked(None), "?" if asked else doubt[-1:]),
        (source, label[:2], *marked(3), "?" if asked else doubt[-1:]),
    )
    return tuple(" ".join(filter(None, form)) for form in forms)


def disputed_tags(claims: Mapping[str, Entity], label: str, scheme: Scheme) -> tuple[str, ...]:
    """Names who marked the entity, each with their values where those differ."""
    values = {who: values_of(entity.attributes, scheme) for who, entity in claims.items()}
    stated = sorted({value for some in values.values() for value in some})
    names = [value.attribute for value in stated]
    differing = {name for name in names if names.count(name) > 1}
    people = ", ".join(
        " ".join([who, *(_clipped(each.title) for each in some if each.attribute in differing)])
        for who, some in values.items()
    )
    agreed = _worth_saying([each for each in stated if each.attribute not in differing])
    tag = " ".join([*agreed, people if differing else f"by {people}"])
    return f"{label} {tag}", f"{label[:4]} {tag}"


def _worth_saying(values: list[Value]) -> list[str]:
    return [_clipped(each.title) for each in values if not each.is_default]


def _clipped(title: str) -> str:
    return title[:_LONGEST_ON_A_TAG] + "…" * (len(title) > _LONGEST_ON_A_TAG)
