"""The system libraries that Qt needs on Linux. Without one, it aborts with a cryptic message."""

import ctypes
import os
import sys

# Each library, by its Debian and Ubuntu package.
_ALWAYS = {
    "libglib2.0-0": "libglib-2.0.so.0",
    "libgl1": "libGL.so.1",
    "libegl1": "libEGL.so.1",
    "libxkbcommon0": "libxkbcommon.so.0",
    "libfontconfig1": "libfontconfig.so.1",
    "libdbus-1-3": "libdbus-1.so.3",
}
_FOR_X11 = {
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-shape0": "libxcb-shape.so.0",
}


def missing_packages(*, x11: bool = True) -> list[str]:
    """packaging/bootstrap.py calls this before anything is installed."""
    needed = _ALWAYS | (_FOR_X11 if x11 else {}) if sys.platform == "linux" else {}
    return [package for package, library in needed.items() if not _loads(library)]


def missing_qt_libraries() -> str | None:
    """What to tell the user, if any is missing."""
    chosen = os.environ.get(
        "QT_QPA_PLATFORM", "wayland" if "WAYLAND_DISPLAY" in os.environ else "xcb"
    )
    if not (missing := missing_packages(x11=chosen == "xcb")):
        return None
    return (
        "The window needs system libraries that are missing. On Debian or Ubuntu, run:\n"
        f"    sudo apt-get install {' '.join(missing)}"
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
