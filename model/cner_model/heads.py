"""The named heads that a scheme gives a network. Each has a row of numbers for every token."""

from collections.abc import Mapping

from cner_model.annotations.schemes import Scheme
from cner_model.embedders.features import Floats
from cner_model.text.tag_encoding import TagEncoding

TAGS, DISCOVERY, RELATIONS = "tags", "discovery", "relations"
# Of a token's vector as a relation's source, and as its target.
END_WIDTH = 64

# By the name of a head.
Scores = Mapping[str, Floats]


def attribute_head(name: str) -> str:
    return f"attribute {name}"


def tagging_heads(scheme: Scheme, tag_encoding: str) -> dict[str, int]:
    """Each one's width, in the order of a graph's outputs. Discovery serves only in training."""
    return {
        TAGS: len(TagEncoding(tag_encoding, scheme.label_names)),
        **{attribute_head(each.name): len(each.values) for each in scheme.attributes},
        **({RELATIONS: 2 * END_WIDTH} if scheme.relations else {}),
    }
