"""Installs what is missing into .venv, then opens the demo or runs the checks.

    python3 packaging/bootstrap.py [demo | install | test]

It uses the standard library alone, and asks for a password only if a system package is missing.
"""

import argparse
import hashlib
import os
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
LOCK = ROOT / "packaging/requirements.lock"
OLDEST_PYTHON = (3, 11)
TORCH = "torch==2.13.0"
PIP = (str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--no-compile")
UV = (str(PROGRAMS / "uv"), "pip", "install", "--quiet", "--python", str(VENV))
CHECKS = (
    ("ruff", "check"),
    ("ruff", "format", "--check"),
    ("lint-imports",),
    ("mypy",),
    ("pytest", "-q", "-n", "2", "--dist", "loadfile"),
)


def run(*command: object) -> None:
    if status := subprocess.run(list(map(str, command)), cwd=ROOT).returncode:
        sys.exit(f"This failed, with status {status}: {' '.join(map(str, command))}")


def install_system_packages(testing: bool) -> None:
    if sys.platform != "linux":
        return
    missing = runpy.run_path(str(ROOT / "cner_desktop/cli/qt_libraries.py"))["missing_packages"]()
    missing += [] if find_spec("ensurepip") else [f"python3.{sys.version_info.minor}-venv"]
    missing += ["default-jre-headless"] if testing and not shutil.which("java") else []
    if missing and not shutil.which("apt-get"):
        print(f"Install your system's equivalents of: {' '.join(missing)}", file=sys.stderr)
    elif missing:
        print(f"Installing {' '.join(missing)}…", flush=True)
        apt = (*["sudo"] * (os.geteuid() != 0), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get")
        run(*apt, "update", "-qq")
        run(*apt, "install", "-qq", "--yes", "--no-install-recommends", *missing)


def install_torch() -> None:
    """On Linux the usual build brings gigabytes of CUDA, which is worth it only with a GPU."""
    attempts: list[tuple[str, ...]] = [(*UV, TORCH, "--torch-backend", "auto")]
    if not shutil.which("nvidia-smi"):
        # First from wherever pip is set to look, as a hospital may have a mirror and no internet.
        attempts.insert(0, (*PIP, f"{TORCH}+cpu"))
    if all(subprocess.run(each, capture_output=True).returncode for each in attempts):
        run(*PIP, TORCH)


def install(testing: bool) -> None:
    install_system_packages(testing)
    wanted = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / f"installed-{wanted[:12]}{'-dev' * testing}"
    if not stamp.exists():
        print("Installing Python packages. The first time, this takes a few minutes…", flush=True)
        run(sys.executable, "-m", "venv", VENV)
        run(*PIP, "uv")
        install_torch()
        run(
            *UV,
            "--compile-bytecode",
            "--constraint",
            LOCK,
            "--editable",
            ".[dev]" if testing else ".",
        )
        stamp.touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", choices=("demo", "install", "test"), default="demo")
    task = parser.parse_args().task
    if sys.version_info[:2] < OLDEST_PYTHON:
        sys.exit("CNER Desktop needs Python 3.11 or later.")
    install(testing=task == "test")
    if task == "test":
        # Two test processes share the cores.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        # Tests start hundreds of processes, and each would compile torch or the product again.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for program, *arguments in CHECKS:
            run(PROGRAMS / program, *arguments)
        return
    print(f"Installed. The command is {PROGRAMS / 'cner'}", flush=True)
    if task == "demo":
        sys.exit(subprocess.run([PROGRAMS / "cner", "demo"]).returncode)


if __name__ == "__main__":
    main()
