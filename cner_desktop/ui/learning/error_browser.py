"""The model's errors by kind, each of which leads to its place."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from cner_desktop.app.workspace import Workspace
from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.models import BUNDLED, current_model
from cner_desktop.project.review.insight import ERRORS, Insight
from cner_desktop.project.review.search import Hit
from cner_desktop.ui.widgets.controls import choice, label, named, set_choices
from cner_desktop.ui.widgets.hits import HitList
from cner_desktop.ui.widgets.layouts import column
from cner_desktop.ui.widgets.lifetimes import listen

_CORRECTED, _FINISHED = "corrected", "finished"
_SOURCES = (("Corrected in review", _CORRECTED), ("Against the finished notes", _FINISHED))
_ADVICE = "Double-click one to go to it."


class ErrorBrowser(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._project, self._inquiry = workspace.session.project, workspace.analyst.errors
        self._insight, self._is_checked = Insight(), False
        self._hits: dict[str, Sequence[Hit]] = {}
        self._source = choice("Which errors", _SOURCES)
        self._kind = choice("Kind of error")
        self.errors = HitList("Errors", workspace.session)
        self.errors.setMinimumWidth(330)
        self._remark = named(label(role="muted", wrap=True), "About the errors")
        heading = label("The model's errors", "heading")
        column(heading, self._source, self._kind, self.errors, self._remark, on=self)
        self._source.currentIndexChanged.connect(self._offer_kinds)
        self._kind.currentIndexChanged.connect(self._list)
        listen(self, self._inquiry.changed, self._follow)

    def show_insight(self, insight: Insight) -> None:
        self._insight, self._is_checked = insight, False
        # Imported gold was never corrected here.
        if not any(insight.errors.values()):
            self._source.setCurrentIndex(self._source.findData(_FINISHED))
        self._offer_kinds()

    def _follow(self) -> None:
        if self._source.currentData() == _FINISHED:
            self._offer_kinds()

    def _offer_kinds(self) -> None:
        if self._source.currentData() == _CORRECTED:
            insight, remark = self._insight, _ADVICE
            kinds = [(e.value, insight.fates[e], insight.errors.get(e, [])) for e in ERRORS]
        else:
            kinds, remark = self._against_finished()
        self._hits = {name: hits for name, _, hits in kinds}
        set_choices(self._kind, [(f"{name.capitalize()} ({n:,})", name) for name, n, _ in kinds])
        self._kind.setEnabled(bool(kinds))
        self._remark.setText(remark)
        self._list()

    def _against_finished(self) -> tuple[list[tuple[str, int, list[Hit]]], str]:
        inquiry = self._inquiry
        if not self._is_checked:
            self._is_checked = True
            inquiry.start()
        if inquiry.done is not None:
            return [], f"The model is reading the finished notes: {inquiry.done:.0%}"
        if inquiry.failure or (found := inquiry.result) is None:
            return [], inquiry.failure
        model, notes = current_model(self._project), plural(found.notes, "finished note")
        remark = f"{model.name}, on {notes}. " + (_ADVICE if found.counts else "It made no errors.")
        if model.id != BUNDLED:
            remark += " It makes fewer errors on the notes that it has learnt from."
        return [(k.in_words, n, found.hits[k]) for k, n in found.counts.most_common()], remark

    def _list(self) -> None:
        self.errors.show_hits(self._hits.get(self._kind.currentData(), []))
