"""Writes a project's notes to files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cner_desktop import formats
from cner_desktop.formats import Format, Report
from cner_desktop.formats.reports.concepts import ConceptFilter
from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.project import Project
from cner_model import CnerError, Document


@dataclass(frozen=True, kw_only=True)
class Export:
    out: Path
    format: Format
    # Whether the unfinished notes go too, with their open suggestions.
    suggestions: bool = False
    # One person's work, in place of the gold version.
    annotator: str | None = None
    # The notes to choose from, in order, where that is not all of them.
    among: Sequence[int] | None = None
    concepts: ConceptFilter = field(default_factory=ConceptFilter)
    # Whether the user has agreed to write where there is something already.
    force: bool = False

    def run(
        self,
        project: Project,
        report: Report,
        *,
        progress: Callable[[int], None] = lambda notes_done: None,
        is_cancelled: Callable[[], bool] = lambda: False,
    ) -> int:
        """Writes all or nothing, and returns how many notes it wrote."""

        def notes() -> Iterator[Document]:
            chosen = export_documents(
                project,
                report,
                suggestions=self.suggestions,
                annotator=self.annotator,
                among=self.among,
            )
            for done, note in enumerate(chosen, 1):
                if is_cancelled():
                    raise CnerError("The export was cancelled, and nothing was written.")
                yield self.concepts.applied(note)
                progress(done)

        return formats.write_documents(
            notes(), self.out, self.format, report, force=self.force, inputs=[project.path]
        )

    def summary(self, written: int) -> str:
        if written:
            return f"Wrote {plural(written, 'note')} to {self.out}."
        notes = "notes" if self.suggestions else "finished notes"
        whose = f" by {self.annotator}" if self.annotator and not self.suggestions else ""
        where = "" if self.among is None else " among those chosen"
        return f"There are no {notes}{whose}{where}, so nothing was written."
