"""What a training run reports as it goes. No torch here: the window reads these too."""

from collections.abc import Callable

from msgspec import Struct


class Stage(Struct, frozen=True, tag=True):
    """What the run is doing now, in words for the user."""

    message: str


class StepEnd(Struct, frozen=True, tag=True):
    # The share of the run that is done.
    done: float
    loss: float
    seconds_left: float


class EpochEnd(Struct, frozen=True, tag=True):
    """Epoch 0 is the model before training."""

    epoch: int
    epochs: int
    # Exact F1 on the validation notes, if there are any.
    f1: float | None


TrainingEvent = Stage | StepEnd | EpochEnd
Listener = Callable[[TrainingEvent], None]
