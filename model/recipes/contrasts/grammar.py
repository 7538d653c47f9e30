r"""Reads the rules in `phrases/`, whose text is labelled as `markup` describes.

`== name` starts a rule. Its options follow, parted by `|` or a line break. `3×` before an option
weights it, and `~` holds it out. `== name.A` is the form that the rule takes under the label A.
`== lab value unit` is a table with `;` between cells: drawing a row writes its first cell, and
keeps the others for `<=lab_value>` and `<=lab_unit>`.

    <rule>          an option of the rule
    <=rule>         the same option throughout the pair
    <rule:PA>       under one of these labels, the same in both notes
    <rule!PA>       under a different label in each note
    <rule*2-5/gap>  repeated, with one option of `gap` between; `!` then changes only one of them
    <rule other>    with `$` standing for one drawing of `other`, the same in both notes
    <3.5-5.1>       a number
    ‹a|b›           either
    «a|b»           a under the first of the labels, b under the second
    @  №            the label, and the count in a repeat
    ^               a capital may follow
    \n \t ¦ ␣       a line break, a tab, a pipe and a space
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cner_model import CnerError


class Call(NamedTuple):
    rule: str
    kept: bool
    labels: str | None = None
    contrasted: bool = False
    times: tuple[int, int] | None = None
    gap: str | None = None
    argument: str | None = None


class Number(NamedTuple):
    low: float
    high: float
    decimals: int


class Choice(NamedTuple):
    branches: tuple["Phrase", ...]
    by_label: bool


class Variable(NamedTuple):
    sign: str


class Cell(NamedTuple):
    name: str
    phrase: "Phrase"


Slot = Call | Number | Choice | Variable | Cell
Part = str | Slot
Phrase = tuple[Part, ...]


@dataclass(frozen=True, slots=True)
class Option:
    phrase: Phrase
    held_out: bool = False
    weight: int = 1


Rules = dict[str, list[Option]]

_TOKEN = re.compile(r"(<=?[a-z_]+[^<>]*>|<[\d.]+-[\d.]+>|[‹›«»|@№$])")
_CALL = re.compile(r"<(=?)([a-z_]+)(?:([:!])([A-Z]+))?(?:\*(\d+)-(\d+)(?:/(\w+))?)?(?: (\w+))?>")
_NUMBER = re.compile(r"<([\d.]+)-([\d.]+)>")
_OPTION = re.compile(r"(~?)(?:(\d+)×)?(.*)")
_ESCAPES = {r"\n": "\n", r"\t": "\t", "␣": " "}


def read_rules(text: str) -> Rules:
    rules = Rules()
    for section in re.split(r"^== ", text, flags=re.MULTILINE)[1:]:
        heading, *lines = section.splitlines()
        name, *columns = heading.split()
        if name in rules:
            raise CnerError(f"The rule {name} is written twice.")
        rules[name] = [
            _option(option, [f"{name}_{column}" for column in columns])
            for line in lines
            if line and not line.startswith("# ")
            for option in _options(line)
        ]
    return rules


def _options(line: str) -> Iterator[str]:
    start = depth = 0
    for sign in re.finditer("[‹›«»|]", line):
        depth += (sign[0] in "‹«") - (sign[0] in "›»")
        if sign[0] == "|" and not depth:
            yield line[start : sign.start()]
            start = sign.end()
    if depth:
        raise CnerError(f"The brackets of {line!r} do not match.")
    yield line[start:]


def _option(text: str, columns: list[str]) -> Option:
    held_out, weight, text = _OPTION.findall(text)[0]
    first, *others = text.split(";") if columns else [text]
    cells = [Cell(name, _phrase(cell)) for name, cell in zip(columns, others, strict=True)]
    return Option((*cells, *_phrase(first)), bool(held_out), int(weight or 1))


def _phrase(text: str) -> Phrase:
    for escape, character in _ESCAPES.items():
        text = text.replace(escape, character)
    return _branches(filter(None, _TOKEN.split(text)))[0]


def _branches(tokens: Iterator[str]) -> tuple[Phrase, ...]:
    branches: list[list[Part]] = [[]]
    for token in tokens:
        if token in ("›", "»"):
            break
        if token == "|":
            branches.append([])
        elif token in ("‹", "«"):
            branches[-1].append(Choice(_branches(tokens), by_label=token == "«"))
        else:
            branches[-1].append(_part(token))
    return tuple(map(tuple, branches))


def _part(token: str) -> Part:
    if token in ("@", "№", "$"):
        return Variable(token)
    if number := _NUMBER.fullmatch(token):
        return Number(float(number[1]), float(number[2]), len(number[1].partition(".")[2]))
    if call := _CALL.fullmatch(token):
        kept, rule, sign, labels, low, high, gap, argument = call.groups()
        times = (int(low), int(high)) if low else None
        return Call(rule, bool(kept), labels, sign == "!", times, gap, argument)
    if _TOKEN.fullmatch(token):
        raise CnerError(f"{token} is not a call of a rule.")
    return token.replace("¦", "|")
