"""Each figure of agreement with its counts, and how far it would move on other notes like these."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cner_desktop.project.team.agreement.tally import Confusion, Tally, agreed_in, cohens_kappa
from cner_model.annotations.scoring import Counts

COLUMNS = ("Of", "Measure", "Value", "95% interval", "Agreed", "Differed", "Notes")
# Resampling fewer gives an interval that is far too narrow.
FEWEST_NOTES = 5


class Measure(NamedTuple):
    # "spans", "tokens", "attribute", "relations", "label" or "relation type".
    of: str
    # Of the attribute, the label or the relation type.
    name: str | None
    measure: str
    value: float | None
    interval: tuple[float, float] | None
    agreed: int
    differed: int
    # Those in which there was something to compare.
    notes: int

    def as_dict(self) -> dict[str, Any]:
        return self._asdict()

    def cells(self) -> list[str]:
        """Under `COLUMNS`."""
        return [
            ": ".join(filter(None, (self.of.capitalize(), self.name))),
            self.measure,
            "–" if self.value is None else f"{self.value:.3f}",
            "{:.3f} to {:.3f}".format(*self.interval) if self.interval else "–",
            *(f"{count:,}" for count in (self.agreed, self.differed, self.notes)),
        ]


def measures_of(notes: Sequence[Tally]) -> list[Measure]:
    """From one tally for each note."""
    return [each for each in _measures(notes) if each.notes]


def _measures(notes: Sequence[Tally]) -> Iterator[Measure]:
    yield _f1("spans", None, "exact F1", (each.exact.micro for each in notes))
    yield _f1("spans", None, "overlap F1", (each.overlap.micro for each in notes))
    yield _kappa("tokens", None, (each.tokens for each in notes))
    for name in sorted({name for each in notes for name, _ in each.attributes}):
        values = [each.values_of(name) for each in notes]
        yield _share(name, values)
        yield _kappa("attribute", name, values)
    yield _f1("relations", None, "F1", (each.relations.micro for each in notes))
    for of, measure, scores in (
        ("label", "exact F1", [each.exact.labels for each in notes]),
        ("relation type", "F1", [each.relations.labels for each in notes]),
    ):
        for name in sorted({name for each in scores for name in each}):
            yield _f1(of, name, measure, (each[name] for each in scores if name in each))


def _f1(of: str, name: str | None, measure: str, counts: Iterable[Counts]) -> Measure:
    # Here, so that the window does not load NumPy at its start.
    from cner_model.annotations.bootstrap import f1_interval

    notes = [each for each in counts if each != Counts()]
    total = sum(notes, Counts())
    interval = f1_interval(notes) if len(notes) >= FEWEST_NOTES else None
    return Measure(of, name, measure, total.f1, interval, total.tp, total.fp + total.fn, len(notes))


def _share(name: str, values: Iterable[Confusion]) -> Measure:
    """It equals F1, if each difference counts against both people."""
    sides = ((agreed_in(each), each.total() - agreed_in(each)) for each in values)
    found = _f1("attribute", name, "share", (Counts(same, other, other) for same, other in sides))
    return found._replace(differed=found.differed // 2)


def _kappa(of: str, name: str | None, answers: Iterable[Confusion]) -> Measure:
    from cner_model.annotations.bootstrap import kappa_interval

    notes, total = [each for each in answers if each], Counter[tuple[str | None, str | None]]()
    for each in notes:
        total.update(each)
    interval = kappa_interval(notes) if len(notes) >= FEWEST_NOTES else None
    agreed, kappa = agreed_in(total), cohens_kappa(total)
    return Measure(of, name, "kappa", kappa, interval, agreed, total.total() - agreed, len(notes))
