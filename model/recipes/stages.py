"""The bundled model learns concepts from prose; then typed notes, use and details; and settles."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from msgspec.structs import replace as changed

from cner_model import Document
from cner_model.annotations.built_in import CHART_REVIEW, CONCEPTS
from cner_model.network.network import Network
from cner_model.settings import overridden
from cner_model.training.augmentation import STYLES, capitals, hard_wrapped, lower_case
from cner_model.training.corpus import Corpus
from cner_model.training.job import Run
from cner_model.training.presets import preset
from cner_resources import is_typed, is_validation_note
from contrasts import Contrasts
from lexicons import MentionSwapper
from public_texts import training_files

# With no adapter, the network's own heads learn all that each stage adds.
_RECIPE = overridden(preset("bundled"), {"adapter_learning_rate": 0.0})
TYPED_SETTINGS = changed(
    _RECIPE.training,
    epochs=3,
    batch_size=16,
    batch_tokens=800,
    warm_up=0.05,
    attribute_weight=0.4,
    word_dropout=0.02,
    augmented_share=0.0,
)
SETTLING = changed(TYPED_SETTINGS, seed=1, epochs=1, learning_rate=4e-4, encoder_learning_rate=8e-5)
_PAIRS_AN_EPOCH, _SETTLING_PAIRS = 3200, 1200
_SETTLING_PROSE_SHARE, _SETTLING_TYPED_SHARE = 0.8, 0.3
_FIRST_STAGES_SHARE = 0.12
# Excerpts written for the kinds of mistake that the second stage still made.
_HARD = "typed-hard-"
# The other styles would take a table's columns apart, or hide its answers.
_TYPED_STYLES, _TYPED_RESTYLED_SHARE = (capitals, lower_case, hard_wrapped), 0.15


class Stages:
    def __init__(self, sources: Sequence[Path]) -> None:
        files = training_files(sources)
        notes = [n for file in files for at, n in enumerate(file) if not is_validation_note(at)]
        self._hard = [note for note in notes if note.id.startswith(_HARD)]
        self._notes = [note for note in notes if not note.id.startswith(_HARD)]
        self._swap, self._contrasts = MentionSwapper(sources), Contrasts(sources)

    def prose(self) -> Run:
        notes = [note.within(CONCEPTS) for note in self._notes if not is_typed(note.id)]
        return Run(
            corpus=Corpus.of([replace(note, known=CONCEPTS.known) for note in notes]),
            start=changed(_RECIPE.network, layout=False),
            settings=_RECIPE.training,
            augment=self._swap,
        )

    def typed(self, start: Path) -> Run:
        """`start` is what `prose` made, set to read the layout."""
        return Run(
            corpus=Corpus.of([note for note in self._notes if note.known == CHART_REVIEW.known]),
            start=start,
            settings=TYPED_SETTINGS,
            augment=self._varied,
            extra=self._extra,
        )

    def settling(self, start: Path) -> Run:
        """A gentle epoch, mostly of prose, in which the hard excerpts come twice."""
        random, hard = Random(0), Corpus.of(self._hard)
        pairs = self._contrasts.pairs(_SETTLING_PAIRS, seed=TYPED_SETTINGS.epochs)
        others = [
            note
            for note in self._notes
            if random.random()
            < (_SETTLING_TYPED_SHARE if is_typed(note.id) else _SETTLING_PROSE_SHARE)
        ]
        extra = [*hard.documents, *others, *(note for pair in pairs for note in pair)]
        return Run(
            corpus=hard, start=start, settings=SETTLING, augment=self._varied, extra=lambda _: extra
        )

    def counts(self) -> dict[str, int]:
        """Of all the written notes that any stage learns from."""
        return Corpus.of([*self._notes, *self._hard]).counts()

    def _extra(self, epoch: int) -> list[Document]:
        plain = [note for note in self._notes if note.known != CHART_REVIEW.known]
        pairs = self._contrasts.pairs(_PAIRS_AN_EPOCH, seed=epoch)
        # The first stage has learnt these, so half of them will do until the last epoch.
        prose = plain if epoch == TYPED_SETTINGS.epochs - 1 else plain[epoch % 2 :: 2]
        return [*prose, *(note for pair in pairs for note in pair)]

    def _varied(self, note: Document, random: Random) -> Document:
        if "kind" in note.meta:
            return note
        styles, share = tuple(STYLES.values()), _RECIPE.training.augmented_share
        if is_typed(note.id):
            styles, share = _TYPED_STYLES, _TYPED_RESTYLED_SHARE
        note = self._swap(note, random)
        return random.choice(styles)(note, random) if random.random() < share else note


def blended(last: Network, first: Network) -> Network:
    """The shared layers, a little of the way back to the first stage's. That helps on prose."""
    weights = last.state_dict()
    for name, earlier in first.state_dict().items():
        if name.startswith(("embedding.", "lstm.", "attention.")) and earlier.is_floating_point():
            weights[name].lerp_(earlier, _FIRST_STAGES_SHARE)
    return last
