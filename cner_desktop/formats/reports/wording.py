"""Attributes and codes in the words that every report uses."""

from collections.abc import Iterator

from cner_model.annotations.built_in import CONCEPTS
from cner_model.annotations.entities import ASSERTION, Code, Entity, Relation
from cner_model.annotations.schemes import FLAG, Scheme


def attribute_words(name: str, value: str) -> str:
    if name == ASSERTION:
        return value.replace("_", " ")
    return name if value == FLAG else f"{name}: {value}"


def remarks(annotation: Entity | Relation, scheme: Scheme | None) -> Iterator[str]:
    """Its attributes, less those at their default, which go without saying."""
    for name, value in annotation.attributes.items():
        declared = (scheme and scheme.attribute(name)) or CONCEPTS.attribute(name)
        if declared is None or value != declared.default:
            yield attribute_words(name, value)


def code_words(code: Code) -> str:
    return f"{code.system} {code.code}" + (f" ({code.name})" if code.name else "")


def on_one_line(entity: Entity, text: str) -> str:
    return " … ".join(" ".join(text[start:end].split()) for start, end in entity.fragments)
