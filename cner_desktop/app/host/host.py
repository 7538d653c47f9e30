"""The window, as the application sees it."""

from abc import abstractmethod
from collections.abc import Sequence

from cner_desktop.app.host.prompts import Prompts
from cner_desktop.app.host.scheduler import Scheduler
from cner_desktop.formats import Columns
from cner_desktop.formats.notes.tables import TablePreview
from cner_desktop.project.corpus.batches import PastImport
from cner_desktop.project.review.occurrences import Occurrence
from cner_desktop.project.storage.backups import Backup


class Host(Prompts):
    """Adds the questions that need a dialog of their own. Each gives None if it is cancelled."""

    @abstractmethod
    def new_scheduler(self) -> Scheduler: ...

    @abstractmethod
    def choose_columns(self, file_name: str, table: TablePreview) -> Columns | None: ...

    @abstractmethod
    def choose_backup(self, backups: Sequence[Backup]) -> Backup | None: ...

    @abstractmethod
    def choose_import(self, imports: Sequence[PastImport]) -> PastImport | None: ...

    @abstractmethod
    def choose_occurrences(
        self, label_name: str, found: Sequence[Occurrence]
    ) -> list[Occurrence] | None: ...
