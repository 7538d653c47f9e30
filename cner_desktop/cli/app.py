"""Names the commands, and turns failures into messages and exit statuses."""

import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from cner_desktop.cli import window
from cner_desktop.cli.commands import (
    doctor,
    evaluate,
    files,
    projects,
    research,
    scheme,
    spark,
    team,
    train,
    upkeep,
)
from cner_desktop.cli.console import say
from cner_desktop.project.upkeep.diagnostics import error_report, version
from cner_model import CnerError

COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.open_window,
    "demo": window.demo,
    "import": projects.import_notes,
    "scheme": scheme.scheme,
    "suggest": projects.suggest,
    "export": projects.export,
    "train": train.train,
    "tag": files.tag,
    "convert": files.convert,
    "evaluate": evaluate.evaluate,
    "spark": spark.spark,
    "check": upkeep.check,
    "restore": upkeep.restore,
    "doctor": doctor.doctor,
    **team.COMMANDS,
    **research.COMMANDS,
}

app = typer.Typer(
    name="cner",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"CNER Desktop {version()}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Annotate clinical notes. `cner` alone, or `cner PROJECT`, opens the window."""


def _wants_window(arguments: Sequence[str]) -> bool:
    """A lone word that is no command is taken for a project if it could be one."""
    # A shell that asks for completions gives no arguments either.
    if "_CNER_COMPLETE" in os.environ or len(arguments) > 1:
        return False
    return not arguments or window.could_be_project(arguments[0], COMMANDS)


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A console's encoding may lack characters that are in an id or a label.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        if _wants_window(arguments := sys.argv[1:]):
            # Not through Typer, whose parser would add a fifth of a second to the launch.
            window.open_window(*map(Path, arguments))
        else:
            # So that a command that is told to stop clears up, as after Ctrl+C.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            app(arguments, prog_name="cner")
    except CnerError as error:
        say(str(error))
        sys.exit(1)
    except MemoryError:
        say("The computer ran out of memory.")
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename or 'A file'}: {error.strerror or error}.")
        sys.exit(1)
    except Exception as error:
        say("CNER Desktop met an unexpected error. This report holds no note text:")
        say(error_report(error))
        sys.exit(1)
