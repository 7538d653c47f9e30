"""Light and dark looks. Widgets take their colours from the palette, so both work everywhere."""

from dataclasses import asdict, dataclass
from functools import cache
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from cner_desktop.project.preferences import Theme


@dataclass(frozen=True)
class Colours:
    window: str
    page: str
    text: str
    muted: str
    line: str
    accent: str
    on_accent: str
    tint: str
    warning: str


LIGHT = Colours(
    "#F3F5F8",
    "#FFFFFF",
    "#1B2430",
    "#5A6676",
    "#D3D9E2",
    "#1F5FBF",
    "#FFFFFF",
    "#E1EBFA",
    "#FFF1C9",
)
DARK = Colours(
    "#1B1F26",
    "#242932",
    "#E7EBF1",
    "#A0AABA",
    "#3B4350",
    "#7DB1FF",
    "#0E1726",
    "#2E3F5C",
    "#4D4019",
)
_in_use = LIGHT
# WCAG's, for small text.
_LEAST_CONTRAST = 4.5

_STYLE = """
QMainWindow::separator, QSplitter::handle {{ background: {line}; }}
QMenuBar {{ border-bottom: 1px solid {line}; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: none; }}
QToolTip {{ background: {page}; color: {text}; border: 1px solid {line}; padding: 4px; }}
QPushButton, QToolButton {{
    background: {page}; border: 1px solid {line}; border-radius: 5px; padding: 5px 12px; }}
QToolButton {{ padding: 4px 7px; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton:hover, QToolButton:hover, QToolButton:checked {{ background: {tint}; }}
QPushButton:focus, QToolButton:focus, QLineEdit:focus {{ border-color: {accent}; }}
*[role="primary"] {{ background: {accent}; color: {on_accent}; border-color: {accent}; }}
*[role="primary"]:hover, *[role="primary"]:focus {{ background: {accent}; border-color: {text}; }}
QPushButton:disabled, QToolButton:disabled {{
    background: {window}; color: {muted}; border-color: {line}; }}
QCheckBox::indicator:unchecked, QRadioButton::indicator:unchecked, QListView::indicator:unchecked {{
    background: {page}; border: 1px solid {muted}; border-radius: 2px; width: 12px; height: 12px; }}
QRadioButton::indicator:unchecked {{ border-radius: 7px; }}
QLineEdit {{ background: {page}; border: 1px solid {line}; border-radius: 5px; padding: 4px; }}
QListView, QTableView, QTreeView, QTextEdit, QPlainTextEdit {{ border: 1px solid {line}; }}
QListView, QTableView, QTreeView {{
    selection-background-color: {tint}; selection-color: {text}; }}
QHeaderView::section {{
    background: {window}; color: {muted}; border: none; border-bottom: 1px solid {line};
    padding: 4px 6px; }}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ color: {muted}; padding: 8px 10px; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-color: {accent}; }}
QProgressBar {{ background: {line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="key"] {{ color: {accent}; }}
QLabel[role="heading"] {{ font-size: 12pt; font-weight: 600; }}
QLabel[role="title"] {{ font-size: 24pt; font-weight: 600; }}
QFrame[role="notice"] {{ background: {tint}; }}
QFrame[role="warning"] {{ background: {warning}; }}
QFrame[role="card"] {{ background: {page}; border: 1px solid {line}; border-radius: 7px; }}
"""


def apply_theme(theme: Theme) -> None:
    global _in_use
    application = cast(QApplication, QApplication.instance())
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _in_use = colours = DARK if theme == "dark" or (theme == "system" and system_is_dark) else LIGHT
    application.setStyleSheet("")
    application.setStyle("Fusion")
    application.setPalette(_palette(colours))
    application.setStyleSheet(_STYLE.format(**asdict(colours)))


def current_colours() -> Colours:
    return _in_use


def legible(colour: str) -> QColor:
    """A label's colour, made dark or light enough to write with on the page."""
    return _ink(colour, _in_use is DARK)


@cache
def _ink(colour: str, is_on_dark: bool) -> QColor:
    hue, saturation = QColor(colour).hslHueF(), QColor(colour).hslSaturationF()
    if is_on_dark:
        return QColor.fromHslF(hue, saturation, 0.7)
    # At one lightness, yellow and green are far fainter on white than blue is.
    inks = (QColor.fromHslF(hue, saturation, percent / 100) for percent in range(30, -1, -1))
    return next(each for each in inks if 1.05 / (_luminance(each) + 0.05) >= _LEAST_CONTRAST)


def _luminance(colour: QColor) -> float:
    weighed = (0.2126, colour.redF()), (0.7152, colour.greenF()), (0.0722, colour.blueF())
    return float(sum(weight * part**2.2 for weight, part in weighed))


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def tinted(colour: str, strength: float) -> QColor:
    """The page's colour with some of this one. Opaque, so that one over another stays clean."""
    return _mixed(_in_use.page, colour, strength)


@cache
def _mixed(base: str, colour: str, strength: float) -> QColor:
    red, green, blue = (
        round(part(QColor(base)) * (1 - strength) + part(QColor(colour)) * strength)
        for part in (QColor.red, QColor.green, QColor.blue)
    )
    return QColor(red, green, blue)


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.page), QColor(colours.window))
    written = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, colour in {
        written: colours.text,
        (role.Base, role.ToolTipBase): colours.page,
        (role.AlternateBase,): colours.window,
        (role.PlaceholderText,): colours.muted,
        (role.Mid,): colours.line,
        (role.Highlight, role.Accent, role.Link): colours.accent,
        (role.HighlightedText,): colours.on_accent,
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in written:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(colours.muted, 0.6))
    return palette
