"""Tick boxes, read as a person would read them out. Encoders have no word for most of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cner_model.text.segmentation import LINE_BREAK

_TICKED = r"\[ ?[xX✓✔√*•●] ?\]|\( ?[xX✓✔√•●] ?\)|(?<!_)_++[xX✓✔]_+|[☑☒⊠✅✓✔√🗹🗷]\ufe0f?"
_UNTICKED = r"\[[ _\xa0]{0,4}\]|\([ _\xa0]{0,4}\)|[☐□❑❏◻▢⬜]\ufe0f?"
BOX = re.compile(f"({_TICKED})|{_UNTICKED}")
# A box only where others are ticked like it. Elsewhere it stands for a removed name.
_BLANK = re.compile(r"(?<!\w)_{2,5}(?!\w)")
_PARAGRAPH = re.compile(r"(?:.*\S.*\n?)+|.+")
# What a choice that was not made is read as.
_PASSED_OVER = "_"

_PLAIN, _WORDED = r"\b(?:yes|no|y|n)\b", r"\b(?:present|absent|pos(?:itive)?|neg(?:ative)?)\b"
_ANSWER = re.compile(rf"\b(?:n/a|unknown|unsure)\b|{_PLAIN}|{_WORDED}", re.IGNORECASE)
_BETWEEN = r"[ \t\xa0|/,]*+"
_BOX_FIRST = re.compile(
    rf"(?:{BOX.pattern})[ \xa0]*+(?:{_ANSWER.pattern}){_BETWEEN}", re.IGNORECASE
)
_BOX_LAST = re.compile(
    rf"(?:{_ANSWER.pattern})[ \xa0:]*+(?:{BOX.pattern}){_BETWEEN}", re.IGNORECASE
)
# In "Edema present ☒ Yes ☐ No", "present" ends the question and is no choice.
_QUESTIONS_END = rf"{_WORDED}[ \xa0:]*+(?:{BOX.pattern}){_BETWEEN}{_PLAIN}"
_CHOICES = re.compile(
    rf"(?P<first>(?:{_BOX_FIRST.pattern}){{2,}})|(?!{_QUESTIONS_END})(?:{_BOX_LAST.pattern}){{2,}}",
    re.IGNORECASE,
)
_CELL = re.compile(rf"{BOX.pattern}|[^\s|]+(?: (?!{BOX.pattern})[^\s|]+)*")
_COLUMN_NAME = re.compile(r"[^\W\d]+(?:[ /'-][^\W\d]+){0,2}")
_CROSSES = frozenset("xX✗✘×")
# In characters. A longer line is no row of a form.
_WIDEST_ROW = 300

Cell = re.Match[str]


class Reading(NamedTuple):
    """The tokens that start in this range are read as this word."""

    start: int
    end: int
    word: str


def readings(text: str) -> Iterator[Reading]:
    """A later one overrules an earlier."""
    boxes = list(BOX.finditer(text))
    if len(boxes) == 1 and _is_stray(boxes[0]):
        boxes = []
    yield from (Reading(*box.span(), "yes" if box[1] else "no") for box in boxes)
    if any(box[0].startswith("_") for box in boxes):
        yield from _blanks(text)
    if len(boxes) > 1:
        yield from _choices(text)
    yield from _columns(text)
    # Beside ticks, a cross is their opposite.
    if any(box[0] in ("✓", "✔") for box in boxes):
        yield from (Reading(*cross.span(), "no") for cross in re.finditer("[✗✘]", text))


def _is_stray(box: Cell) -> bool:
    """Whether a note's only box is rather a pair of brackets that a template left empty."""
    before = LINE_BREAK.split(box.string[: box.start()])[-1]
    after = LINE_BREAK.split(box.string[box.end() :], maxsplit=1)[0]
    if box[1] or box[0][0] not in "([" or not any(map(str.isalpha, before)):
        return False
    return box[0][0] == "(" or bool(after.strip() and not before.rstrip().endswith(":"))


def _blanks(text: str) -> Iterator[Reading]:
    for paragraph in _PARAGRAPH.finditer(text):
        if "_x_" in paragraph[0].lower():
            yield from (
                Reading(*each.span(), "no") for each in _BLANK.finditer(text, *paragraph.span())
            )


def _choices(text: str) -> Iterator[Reading]:
    """Of "☐ Yes ☒ No", only the "No" is read."""
    for run in _CHOICES.finditer(text):
        for choice in (_BOX_FIRST if run["first"] else _BOX_LAST).finditer(text, *run.span()):
            yield Reading(*choice.span(1 if choice[1] else 0), _PASSED_OVER)


def _columns(text: str) -> Iterator[Reading]:
    """A tick in a table is read as the name of its column."""
    names: list[Cell] = []
    is_settled = False
    edges = [0, *(edge for each in LINE_BREAK.finditer(text) for edge in each.span()), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        cells = list(_CELL.finditer(text[start:end])) if end - start <= _WIDEST_ROW else []
        ticks = [each for each in cells if each[0] in _CROSSES or BOX.fullmatch(each[0])]
        if not cells:
            names, is_settled = [], False
        elif ticks and names:
            is_settled = True
            for tick, name in _named(ticks, cells, names):
                word = name[0] if tick[1] or tick[0] in _CROSSES else _PASSED_OVER
                yield Reading(start + tick.start(), start + tick.end(), word)
        elif not ticks and len(offered := _names_among(cells)) > 1:
            has_answers = len(_answers(offered)) > 1
            if has_answers or not is_settled:
                names, is_settled = offered, has_answers


def _names_among(cells: list[Cell]) -> list[Cell]:
    """Answers such as "Yes No" are two of them, however close they stand."""
    names: list[Cell] = []
    for cell in cells:
        if not _ANSWER.sub("", cell[0]).strip(" /"):
            names += _ANSWER.finditer(cell.string, *cell.span())
        elif _COLUMN_NAME.fullmatch(cell[0]):
            names.append(cell)
    return names


def _answers(names: list[Cell]) -> list[Cell]:
    return [each for each in names if _ANSWER.fullmatch(each[0])]


def _named(ticks: list[Cell], cells: list[Cell], names: list[Cell]) -> Iterator[tuple[Cell, Cell]]:
    answers, first = _answers(names), cells.index(ticks[0])
    if len(answers) == len(ticks) > 1 and cells[first : first + len(ticks)] == ticks:
        yield from zip(ticks, answers, strict=True)
        return
    # With no other answer on offer, an empty box still says no.
    if len(answers) < 2 and not any(each[1] or each[0] in _CROSSES for each in ticks):
        return
    line = ticks[0].string
    is_ruled = "\t" in line or "|" in line
    for tick in ticks:
        # With words straight after it, it is an item's own box.
        if line[tick.end() : tick.end() + 2].strip(" ")[:1].isalpha():
            continue
        if is_ruled:
            under = [each for each in names if _column(each) == _column(tick)]
            yield from ((tick, name) for name in under if len(under) == 1)
        elif len(cells) - len(ticks) == 1:
            name = max(answers if len(answers) > 1 else names, key=lambda n: _shared(n, tick))
            if _shared(name, tick) >= 0:
                yield tick, name


def _column(cell: Cell) -> int:
    return cell.string.count("\t", 0, cell.start()) + cell.string.count("|", 0, cell.start())


def _shared(name: Cell, tick: Cell) -> int:
    return min(name.end(), tick.end()) - max(name.start(), tick.start())
