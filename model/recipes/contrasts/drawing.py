"""Draws the two marked-up texts of a pair from the rules, side by side."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from cner_model import CnerError
from contrasts.grammar import Call, Choice, Number, Option, Phrase, Slot, Variable

Texts = tuple[str, str]

# A held-out cue in these sentences does not count: the pair must have one in its own layout.
_SURROUNDINGS = ("lead", "sequel", "own_sequel")


class Scope(NamedTuple):
    labels: str = "P"
    # For each note, the place of its label among `labels`.
    places: tuple[int, int] = (0, 0)
    argument: Texts = ("", "")
    number: int = 1


class Drawing:
    """One pair. In `options`, each is repeated as often as its weight says."""

    def __init__(self, options: Mapping[str, Sequence[Option]], random: Random) -> None:
        self.used_held_out = False
        self._options = options
        self._random = random
        self._kept: dict[str, Phrase] = {}

    def rule(self, name: str, scope: Scope, *, kept: bool = False) -> Texts:
        if kept and name in self._kept:
            return self.phrase(self._kept[name], scope)
        if name not in self._options:
            if "." in name:
                raise CnerError(f"No rule is named {name}.")
            forms = [(Call(f"{name}.{label}", kept),) for label in scope.labels]
            return self._by_label(forms, scope)
        option = self._random.choice(self._options[name])
        used_before = self.used_held_out
        if kept:
            self._kept[name] = option.phrase
        texts = self.phrase(option.phrase, scope)
        if name in _SURROUNDINGS:
            self.used_held_out = used_before
        self.used_held_out |= option.held_out
        return texts

    def phrase(self, phrase: Phrase, scope: Scope) -> Texts:
        first = second = ""
        for part in phrase:
            one, other = (part, part) if isinstance(part, str) else self._part(part, scope)
            first, second = first + one, second + other
        return first, second

    def _part(self, part: Slot, scope: Scope) -> Texts:
        if isinstance(part, Call):
            return self._repeat(part, scope)
        if isinstance(part, Variable):
            if part.sign == "@":
                return scope.labels[scope.places[0]], scope.labels[scope.places[1]]
            return scope.argument if part.sign == "$" else (str(scope.number), str(scope.number))
        if isinstance(part, Choice):
            if part.by_label:
                return self._by_label(part.branches, scope)
            return self.phrase(self._random.choice(part.branches), scope)
        if isinstance(part, Number):
            number = f"{self._random.uniform(part.low, part.high):.{part.decimals}f}"
            return number, number
        self._kept[part.name] = part.phrase
        return "", ""

    def _by_label(self, branches: Sequence[Phrase], scope: Scope) -> Texts:
        one, other = scope.places
        if one == other:
            return self.phrase(branches[one], scope)
        return (
            self.phrase(branches[one], scope._replace(places=(one, one)))[0],
            self.phrase(branches[other], scope._replace(places=(other, other)))[1],
        )

    def _repeat(self, call: Call, scope: Scope) -> Texts:
        if call.times is None:
            return self._call(call, scope, contrasted=call.contrasted)
        numbers = range(1, self._random.randint(*call.times) + 1)
        changed = self._random.choice(numbers) if call.contrasted else None
        items = [
            self._call(call, scope._replace(number=number), contrasted=number == changed)
            for number in numbers
        ]
        gap = self.rule(call.gap, scope)[0] if call.gap and len(items) > 1 else ""
        return gap.join(one for one, _ in items), gap.join(other for _, other in items)

    def _call(self, call: Call, scope: Scope, *, contrasted: bool) -> Texts:
        if labels := call.labels:
            one = other = self._random.randrange(len(labels))
            while contrasted and labels[one] == labels[other]:
                other = self._random.randrange(len(labels))
            scope = Scope(labels, (one, other), scope.argument, scope.number)
        if call.argument:
            scope = scope._replace(argument=self.rule(call.argument, scope))
        return self.rule(call.rule, scope, kept=call.kept)
