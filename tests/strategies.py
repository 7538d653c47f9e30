"""Notes that are hard on offsets."""

from hypothesis import strategies as st

from cner_model import Document, Entity
from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.entities import Code, Relation, in_order, keep_longest, trim
from cner_model.annotations.schemes import FLAG

_AWKWARD = ["\r\n", "\n", "\r", " ", "  ", "\t", "\u00a0", "\u2028", "\f", "😀", "e\u0301", "שלום"]
_CLINICAL = ["pain", "N/V/D", "5.5", ". ", '"', "||", "#", "-DOCSTART-", "<b>", "&amp;", "=1+1"]
texts = (
    st.lists(
        st.sampled_from(_AWKWARD + _CLINICAL) | st.characters(exclude_categories=["Cs", "Cc"]),
        max_size=25,
    )
    .map("".join)
    .map(lambda text: f"{text.lstrip(chr(0xFEFF))} end")
)


@st.composite
def documents(draw, *, overlaps=True):
    text = draw(texts)
    spans = {}
    for ends in draw(st.lists(st.tuples(*[st.integers(0, len(text))] * 2), max_size=5)):
        if edges := trim(text, *sorted(ends)):
            label = draw(st.sampled_from(["problem", "test"]))
            assertion = draw(st.sampled_from(ASSERTIONS)) if label == "problem" else None
            spans[*edges, label] = Entity(
                *edges, label, {"assertion": assertion} if assertion else {}
            )
    return Document("n", text, (in_order if overlaps else keep_longest)(spans.values()))


_ATTRIBUTES = {
    "assertion": [*ASSERTIONS, "historical", "family"],
    "use": ["given", "not given"],
    "is new": [FLAG],
    "certainty": ["possible", "sure"],
    "side": [FLAG, "false"],
}
_CODES = [
    Code("RxNorm", "11289", "warfarin sodium"),
    Code("SNOMED CT", "29857009"),
    Code("GO", "GO:0005515"),
    Code("http://snomed.info/sct", "22253000"),
]
labels = st.sampled_from(["problem", "test", "side effect"])
attribute_sets = st.fixed_dictionaries(
    {}, optional={name: st.sampled_from(values) for name, values in _ATTRIBUTES.items()}
)
code_sets = st.lists(st.sampled_from(_CODES), max_size=2, unique=True).map(tuple)


@st.composite
def entities_in(draw, text):
    """Its gaps hold words or spaces, as fragments that a line break parts are joined."""
    visible = [at for at in range(len(text)) if trim(text, at, at + 1)]
    places = sorted(draw(st.lists(st.sampled_from(visible), min_size=2, max_size=4)))
    entity = Entity(places[0], places[-1] + 1, draw(labels), draw(attribute_sets))
    gap = text[places[1] + 1 : places[2]] if len(places) == 4 else ""
    if trim(gap, 0, len(gap)) or set(gap) == {" "}:
        entity = entity._replace(gaps=((places[1] + 1, places[2]),))
    return entity._replace(codes=draw(code_sets))


def relations_among(entities):
    ends = st.sampled_from(entities)
    attributes = st.sampled_from([{}, {"is new": FLAG}, {"strength": "very weak"}])
    return st.tuples(st.sampled_from(["detail", "is part of"]), ends, ends, attributes).map(
        lambda fields: Relation(*fields)
    )


@st.composite
def rich_documents(draw):
    """With fragments, attributes, codes and relations."""
    text = draw(texts)
    entities = draw(st.lists(entities_in(text), max_size=5, unique_by=lambda each: each.key))
    relations = draw(st.lists(relations_among(entities), max_size=3)) if entities else ()
    return Document("n", text, tuple(entities), tuple(relations)).mapped(lambda each: each)


def meaning(note):
    """Its entities and relations, less their ids."""
    note = note.mapped(lambda each: each._replace(id=None))
    return note.entities, tuple(each._replace(id=None) for each in note.relations)
