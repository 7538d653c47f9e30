"""Every embedder. To add one, write an `Embedder` and name it here."""

from pkgutil import resolve_name

from cner_model.embedders.base import Embedder
from cner_model.errors import ModelError

# Imported on demand: transformers alone takes seconds.
_EMBEDDERS = {
    "transformer": "transformer:TransformerEmbedder",
    "elmo": "elmo:ElmoEmbedder",
    "words": "words:WordEmbedder",
    "characters": "characters:CharacterEmbedder",
}


def embedder_class(name: str) -> type[Embedder]:
    if name not in _EMBEDDERS:
        raise ModelError(f"There is no embedder {name!r}. Choose from: {', '.join(_EMBEDDERS)}.")
    found: type[Embedder] = resolve_name(f"{__package__}.{_EMBEDDERS[name]}")
    return found
