"""Notes that are hard on offsets."""

from hypothesis import strategies as st

from cner_model import Document, Entity
from cner_model.annotations.built_in import ASSERTIONS
from cner_model.annotations.entities import in_order, keep_longest, trim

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
