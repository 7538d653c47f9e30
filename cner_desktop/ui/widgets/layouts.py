"""Rows and columns of widgets."""

from collections.abc import Iterable

from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLayout,
    QVBoxLayout,
    QWidget,
)

# None is empty space that takes up the slack.
Part = QWidget | QLayout | None


def row(*parts: Part, on: QWidget | None = None, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, on, margin)


def column(*parts: Part, on: QWidget | None = None, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, on, margin)


def _filled(
    layout: QBoxLayout, parts: Iterable[Part], owner: QWidget | None, margin: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(8)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    if owner is not None:
        owner.setLayout(layout)
    return layout
