"""Device names, and whether torch is worth its seconds of loading."""

import ctypes
import platform
import re
import sys
from importlib import metadata

from cner_model.errors import ModelError

_DEVICE = re.compile(r"auto|cpu|mps|cuda(:\d+)?")


def check_device(name: str) -> str:
    if not _DEVICE.fullmatch(name):
        raise ModelError(f"{name!r} is not a device. Use auto, cpu, cuda, cuda:N or mps.")
    return name


def gpu_seems_present() -> bool:
    """A guess made without importing torch, which has the last word."""
    try:
        torch_version = metadata.version("torch")
    except metadata.PackageNotFoundError:
        return False
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    if torch_version.endswith("+cpu"):
        return False
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
