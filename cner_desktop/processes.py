"""Whether the process that left a lock or a scratch folder on this computer still runs."""

import psutil

# A process's start time is derived from the clock, and so wavers.
_SAME_START_SECONDS = 5.0


def own_start() -> float:
    """Tells this process from a later one that is given the same pid."""
    return psutil.Process().create_time()


def has_ended(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        is_another = abs(process.create_time() - started) > _SAME_START_SECONDS
        return is_another or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False
