"""The three schemes that need no file."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from cner_model.annotations.entities import ASSERTION, Entity, Relation
from cner_model.annotations.schemes import Attribute, Label, RelationType, Scheme

_PROBLEM, _TEST, _TREATMENT = "problem", "test", "treatment"
_DETAILS = ("dose", "route", "frequency", "value")
_SOMEONE_ELSE = "associated_with_someone_else"

# In the order of the assertion head of model folder 1.
ASSERTIONS = ("present", "absent", "possible", "conditional", "hypothetical", _SOMEONE_ELSE)
# What a negation in another tool's files comes to.
NEGATED = "absent"

_ASSERTION = Attribute(
    ASSERTION,
    ASSERTIONS,
    default="present",
    labels=(_PROBLEM,),
    keys=dict(zip(ASSERTIONS, ("P", "N", "U", "C", "H", "F"), strict=True)),
    titles={_SOMEONE_ELSE: "someone else"},
)
_OTHER_SPELLINGS = {
    "negated": NEGATED,
    "negative": NEGATED,
    "affirmed": "present",
    "positive": "present",
    "uncertain": "possible",
    "someone_else": _SOMEONE_ELSE,
    "family": _SOMEONE_ELSE,
}

CONCEPTS = Scheme(tuple(map(Label, (_PROBLEM, _TEST, _TREATMENT))), (_ASSERTION,))

_I2B2_RELATIONS = {
    _TREATMENT: ("TrIP", "TrWP", "TrCP", "TrAP", "TrNAP"),
    _TEST: ("TeRP", "TeCP"),
    _PROBLEM: ("PIP",),
}
I2B2 = replace(
    CONCEPTS,
    relations=tuple(
        RelationType(name, (source,), (_PROBLEM,))
        for source, names in _I2B2_RELATIONS.items()
        for name in names
    ),
)

USES = ("given", "stopped", "planned", "not_given", "allergy")
CHART_REVIEW = CONCEPTS.widened(
    Scheme(
        tuple(map(Label, _DETAILS)),
        (Attribute("use", USES, labels=(_TREATMENT,), titles={"not_given": "not given"}),),
        (RelationType("detail", (_TREATMENT, _TEST), _DETAILS),),
    )
)

BUILT_IN = {"concepts": CONCEPTS, "i2b2": I2B2, "chart-review": CHART_REVIEW}


def assertion_on(labels: Iterable[str]) -> Attribute:
    return replace(_ASSERTION, labels=tuple(labels))


def known_assertion(spelling: str | None) -> str | None:
    """One of the six, however it is cased or spaced, or None."""
    name = "_".join((spelling or "").lower().replace("-", " ").split())
    return name if name in ASSERTIONS else _OTHER_SPELLINGS.get(name)


def scheme_for(entities: Iterable[Entity], relations: Iterable[Relation] = ()) -> Scheme:
    """The scheme that these use. An assertion has its six values, however few of them are met."""
    used = Scheme.used_by(entities, relations)
    return replace(used, attributes=tuple(map(_completed, used.attributes)))


def attribute_for(name: str, values: Sequence[str]) -> Attribute:
    return _completed(Attribute.of_values(name, values))


def _completed(used: Attribute) -> Attribute:
    return assertion_on(()).widened(used) if used.name == ASSERTION else used
