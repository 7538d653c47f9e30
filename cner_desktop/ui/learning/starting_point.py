"""Where a training run starts: from a model, or from nothing by one of the papers' recipes."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from cner_desktop.project.corpus.models import BUNDLED, ProjectModel
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.ui.widgets.controls import button, choice, label, line_edit, set_choices
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.prompts import DialogPrompts
from cner_model.settings import Recipe
from cner_model.training.presets import PRESETS, with_sources
from cner_resources import bundled_model

_CURRENT, _AGAIN = "current model", "bundled model"
_SOURCES = {
    "elmo": "ELMo's archive or weights file",
    "words": "A GloVe or Word2vec file; with none, vectors start at random",
    "transformer": "An encoder's folder, or a Hugging Face name to download",
}


class StartingPoint(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._kind = choice("Start from")
        self._source = line_edit("Embedding file")
        self._file = QWidget()
        row(self._source, button("Choose…", self._browse), on=self._file)
        heading = row(label("Start from"), self._kind)
        heading.setStretch(1, 1)
        column(heading, self._file, on=self)
        self._kind.currentIndexChanged.connect(self._ask_for_source)

    def offer(self, current: ProjectModel) -> None:
        options = [(f"{current.name}, which is in use", _CURRENT)]
        options += [("The bundled model again", _AGAIN)] * (current.id != BUNDLED)
        options += [(f"Nothing, by the preset {name} (for research)", name) for name in PRESETS]
        set_choices(self._kind, options)
        self._ask_for_source()

    def chosen(self) -> Path | Recipe | None:
        """None for the current model."""
        if (embedder := self._embedder()) is None:
            return bundled_model() if self._kind.currentData() == _AGAIN else None
        source = self._source.text().strip()
        if not source and embedder != "words":
            raise EditRefusedError(f"This preset needs a file. {_SOURCES[embedder]}.")
        return with_sources(PRESETS[self._kind.currentData()], {embedder: source})

    def _embedder(self) -> str | None:
        recipe = PRESETS.get(self._kind.currentData())
        return next(iter(recipe.network.embedders)) if recipe else None

    def _ask_for_source(self) -> None:
        self._file.setVisible(self._embedder() is not None)
        self._source.setPlaceholderText(_SOURCES.get(self._embedder() or "", ""))

    def _browse(self) -> None:
        title = self._source.placeholderText()
        if self._embedder() == "transformer":
            path = DialogPrompts(self).choose_folder(title, Path.home())
        else:
            path = DialogPrompts(self).choose_file(title, Path.home(), "All files (*)")
        if path:
            self._source.setText(str(path))
