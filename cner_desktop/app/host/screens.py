"""What a command can ask to have shown for the open project."""

from enum import Enum, auto


class Screen(Enum):
    # Parts of the window, which take the keyboard.
    TEXT = auto()
    NEXT_AREA = auto()
    RELATIONS = auto()
    SEARCH = auto()
    CHECKS = auto()
    COMMENTS = auto()
    VERSIONS = auto()
    # Dialogs.
    PASTE = auto()
    EXPORT = auto()
    LABELS = auto()
    LEAST_SCORE = auto()
    GUIDE = auto()
    TRAINING = auto()
    MODELS = auto()
    DASHBOARD = auto()
    DEAL = auto()
    CONFLICTS = auto()
    EXCUSE = auto()
    AGREEMENT = auto()
    CORPUS_REPORT = auto()
    HISTORY = auto()
    NOTE_HISTORY = auto()
    FIND_LABEL = auto()
    ATTRIBUTES = auto()
    RELATION_TYPE = auto()
    PEOPLE = auto()
    WHOSE_WORK = auto()
    INBOX = auto()
    UPDATES = auto()
    LABEL_QUEUE = auto()
    RULING = auto()
