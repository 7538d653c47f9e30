"""How far reading has got, by bytes, as the number of notes is not known until the end."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass
class BytesRead:
    done: int = 0
    total: int = 0

    @property
    def fraction(self) -> float | None:
        """None until the files have been listed."""
        return min(self.done / self.total, 1.0) if self.total else None

    def follow(self, meters: Iterable["Meter"]) -> None:
        for meter in meters:
            meter.progress, meter.position = self, 0
            self.total += meter.size


@dataclass
class Meter:
    """The place reached in one file."""

    size: int
    position: int = 0
    progress: BytesRead | None = None

    def move_to(self, position: int) -> None:
        if self.progress is not None:
            self.progress.done += position - self.position
        self.position = position
