"""How an entity is put in words: on its tag, and in lists. The scheme supplies every title."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cner_desktop.app.review.short_names import short_names
from cner_model.annotations.built_in import USES
from cner_model.annotations.entities import Entity
from cner_model.annotations.schemes import FLAG, UNDECIDED, Attribute, Scheme
from cner_model.text.phrases import REMEMBERED

# An attribute may hold free text.
_LONGEST_ON_A_TAG = 24
# On a suggestion that repeats a phrase which the user has marked.
REMEMBERED_SIGN = "↺"
# Between a label and a value, which would otherwise read as one phrase.
_APART = " · "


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
    """From fullest to shortest. A value is never cut short, and the usual one goes unsaid.

    A question mark follows what is doubted, and the name of an attribute that is yet to be set.
    """
    held, taken = entity.attributes, scheme.attributes_of(label)
    usual = _usual_values(label, scheme)
    said = [
        each
        for each in values_of(held, scheme)
        if each.attribute in doubts
        or not (each.is_default or held[each.attribute] == usual.get(each.attribute))
    ]
    asked = [f"{name}?" for name in (*unjudged, *(name for name in usual if name not in held))]
    source = f"{REMEMBERED_SIGN} " * (entity.model == REMEMBERED and not entity.is_confirmed)

    def tag(name: str, *parts: str) -> str:
        return source + _APART.join(filter(None, (name, *parts)))

    def doubted(title: str, attribute: str) -> str:
        return f"{title}? {score_text(doubts[attribute])}" if attribute in doubts else title

    scored = [doubted(_named(each, scheme), each.attribute) for each in said]
    marked = [_named(each, scheme) + "?" * (each.attribute in doubts) for each in said] + asked
    doubt = "?" * (None in doubts)
    names = [name + doubt for name in _names_of(label, scheme)]
    whole = f"{label} {score_text(doubts[None])}?" if doubt else label
    forms = [tag(whole, *scored, *asked, *code_texts(entity))]
    forms += [tag(name, *marked) for name in names]
    # A value that only one label takes says which that is.
    own = {each.name for each in taken if len(each.labels) == 1 and not each.free_text}
    if any(each.attribute in own for each in said):
        forms[-1] = tag(doubt, *marked)
        forms.insert(-1, tag(names[0], *marked))
    return tuple(dict.fromkeys(forms))


def disputed_tags(claims: Mapping[str, Entity], label: str, scheme: Scheme) -> tuple[str, ...]:
    """Names who marked the entity, each with their values where those differ."""
    values = {who: values_of(entity.attributes, scheme) for who, entity in claims.items()}
    stated = sorted({value for some in values.values() for value in some})
    names = [value.attribute for value in stated]
    differing = {name for name in names if names.count(name) > 1}
    people = ", ".join(
        " ".join([who, *(clipped(each.title) for each in some if each.attribute in differing)])
        for who, some in values.items()
    )
    # "treatment given by Ben" would say who gave it.
    usual = _usual_values(label, scheme).items()
    unsaid = {
        name
        for name, value in usual
        if all(e.attributes.get(name) == value for e in claims.values())
    }
    agreed = _worth_saying([each for each in stated if each.attribute not in differing | unsaid])
    tag = _APART.join([*agreed, people if differing else f"by {people}"])
    return f"{label}{_APART}{tag}", f"{_names_of(label, scheme)[-1]}{_APART}{tag}"


def _usual_values(label: str, scheme: Scheme) -> dict[str, str]:
    """Those that go unsaid, though they are no default."""
    taken = scheme.attributes_of(label)
    return {each.name: USES[0] for each in taken if each.values == USES and not each.default}


def _names_of(label: str, scheme: Scheme) -> tuple[str, ...]:
    return short_names(scheme.label_names).get(label, (label,))


def _named(value: Value, scheme: Scheme) -> str:
    """With its attribute's name, where the value alone would not say which that is."""
    attribute = scheme.attribute(value.attribute) or Attribute(value.attribute)
    others = (each for each in scheme.attributes if each is not attribute)
    is_shared = value.title == UNDECIDED or any(
        value.title in map(each.title, each.values) for each in others
    )
    is_plain = value.title == attribute.name or not (attribute.free_text or is_shared)
    return clipped(value.title) if is_plain else f"{attribute.name}: {clipped(value.title)}"


def _worth_saying(values: list[Value]) -> list[str]:
    return [clipped(each.title) for each in values if not each.is_default]


def clipped(title: str) -> str:
    return title[:_LONGEST_ON_A_TAG] + "…" * (len(title) > _LONGEST_ON_A_TAG)
