"""The commands: thin shells over the same calls that the window makes."""


def main() -> None:
    # Child processes import this module too, and need none of the commands.
    from multiprocessing import freeze_support

    freeze_support()
    from cner_desktop.cli.app import run

    run()
