"""The names that reading and writing agree on."""

import re

LABELS_TAG, TEXT_TAG = "label", "text"
# The type of a relation that was drawn and given no label.
UNLABELLED = "related"
# The attribute for the remark that any region may be given.
META = "meta"

# No two tags may share a name, so an attribute called as one of ours gets a prefix.
_PREFIX = "cner_"
_TAKEN = re.compile(f"({_PREFIX})*({LABELS_TAG}|{TEXT_TAG})")


def tag_for(attribute: str) -> str:
    return _PREFIX + attribute if _TAKEN.fullmatch(attribute) else attribute


def attribute_for(tag: str) -> str:
    return tag.removeprefix(_PREFIX) if _TAKEN.fullmatch(tag) else tag
