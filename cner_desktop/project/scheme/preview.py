"""What another scheme would do to a project's work, in words, before anything is changed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import select

from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.scheme.renaming import NO_RENAMES, Renames
from cner_desktop.project.scheme.usage import Usage, read_usage
from cner_desktop.project.scheme.uses import holds
from cner_desktop.project.storage import tables
from cner_model import Scheme


@dataclass(frozen=True)
class Loss:
    """Work that would be deleted, such as 3 spans of the label dose."""

    count: int
    noun: str
    which: str

    def __str__(self) -> str:
        return f"{plural(self.count, self.noun)} {self.which}"


@dataclass(frozen=True)
class Preview:
    old: Scheme
    new: Scheme
    renames: Renames
    lost: list[Loss]
    # Sentences on what else would become of work and suggestions.
    effects: list[str]
    # Notes that were finished without the parts that would be added.
    silent_notes: int

    @property
    def lost_in_all(self) -> str:
        totals: Counter[str] = Counter()
        for each in self.lost:
            totals[each.noun] += each.count
        return ", ".join(plural(count, noun) for noun, count in totals.items())


def preview(project: Project, new: Scheme, renames: Renames = NO_RENAMES) -> Preview:
    old, usage = project.scheme(), read_usage(project)
    change = _Change(old, new, renames, usage)
    change.refuse_renaming_suggestions()
    effects = [*change.renamed(), *change.stranded(), *change.defaults(), *change.suggestions()]
    if renames != NO_RENAMES and _has_work_out(project):
        raise EditRefusedError(
            "Some notes are still handed out, and their work would come back under the old name. "
            "Rename it once they are back, or fill in “Shown as”."
        )
    adds = any(new.known - old.known) and renames == NO_RENAMES
    lost = [each for each in change.lost() if each.count]
    return Preview(old, new, renames, lost, effects, usage.finished_notes * adds)


def _has_work_out(project: Project) -> bool:
    reviews = tables.reviews.c
    theirs = reviews.assigned & (reviews.annotator != project.user)
    with project.read() as connection:
        return (
            connection.scalar(
                select(reviews.id)
                .where(theirs, ~reviews.deleted, reviews.status != "finished")
                .limit(1)
            )
            is not None
        )


def differences(old: Scheme, new: Scheme) -> list[str]:
    """A colour or a key that the new scheme leaves open is no difference."""
    lines = []
    for kind, title in (("labels",) * 2, ("attributes",) * 2, ("relations", "relation types")):
        before, after = ({part.name: part for part in getattr(s, kind)} for s in (old, new))
        changed = [name for name in after if before.get(name, after[name]) != after[name]]
        if kind == "labels":
            changed = [
                name
                for name in changed
                if after[name].colour not in (None, before[name].colour)
                or after[name].key not in (None, before[name].key)
            ]
        for verb, names in (
            ("Added", [name for name in after if name not in before]),
            ("Changed", changed),
            ("Removed", [name for name in before if name not in after]),
        ):
            lines += [f"{verb} {title}: {', '.join(names)}."] * bool(names)
    return lines


class _Change:
    def __init__(self, old: Scheme, new: Scheme, renames: Renames, usage: Usage) -> None:
        self._old, self._new, self._renames, self._usage = old, new, renames, usage
        self._held, self._will_hold = holds(old), holds(new)
        self._labels = new.known.labels

    def refuse_renaming_suggestions(self) -> None:
        """They would lose the value, and a denied problem might then pass for a present one."""
        renames, usage = self._renames, self._usage
        named = [
            name if name in renames.attributes else value
            for name, value in usage.suggested_values
            if renames.value(name, value) != (name, value)
        ]
        named += [name for name in renames.relations if usage.suggested_relations.by_taker[name]]
        if named:
            raise EditRefusedError(
                f"{named[0]} cannot be renamed, as suggestions use it and their model or file "
                "knows it by that name. A value can still be shown under another."
            )

    def lost(self) -> Iterator[Loss]:
        usage = self._usage
        for name in self._old.label_names:
            if name not in self._labels:
                yield Loss(usage.spans.by_taker[name], "span", f"of the label {name}")
        values: Counter[str] = Counter()
        for (name, value), count in usage.values.items():
            if self._loses(name, value):
                values[self._worded(name, value)] += count
        for name, count in sorted(values.items()):
            yield Loss(count, "value", f"of {name}")
        for name in (each.name for each in self._old.relations if not self._keeps_type(each.name)):
            yield Loss(usage.relations.by_taker[name], "relation", f"of the type {name}")
        loose = sum(
            count
            for (type, *ends), count in usage.links.items()
            if self._keeps_type(type) and not self._labels.issuperset(ends)
        )
        yield Loss(loose, "relation", "to or from those spans")

    def renamed(self) -> Iterator[str]:
        renames, values = self._renames, self._usage.values
        for old, new in renames.attributes.items():
            if count := sum(count for (name, _), count in values.items() if name == old):
                yield f"{old} becomes {new} on {plural(count, 'annotation')}."
        for (name, old), new in renames.values.items():
            if count := values[name, old]:
                yield f"{old} becomes {new} on {plural(count, 'annotation')}."
        for old, new in renames.relations.items():
            if count := self._usage.relations.by_taker[old]:
                yield f"{old} becomes {new} on {plural(count, 'relation')}."

    def stranded(self) -> Iterator[str]:
        """Work that stays, although the new scheme would not let it be done."""
        usage, renames = self._usage, self._renames
        for tally, noun, takers in (
            (usage.spans, "span", "labels"),
            (usage.relations, "relation", "relations"),
        ):
            kept: Counter[tuple[str, str]] = Counter()
            for (taker, name, value), count in tally.values.items():
                was, now = self._old.attribute(name), self._new.attribute(renames.attribute(name))
                stays = taker in self._labels if noun == "span" else self._keeps_type(taker)
                took = was is not None and taker in getattr(was, takers)
                if took and now and stays and not self._loses(name, value):
                    own = taker if noun == "span" else renames.relation(taker)
                    kept[taker, now.name] += count * (own not in getattr(now, takers))
            for (taker, name), count in (+kept).items():
                yield (
                    f"{taker} no longer takes {name}. "
                    f"The value is kept on {plural(count, noun)} with one."
                )
        barred: Counter[str] = Counter()
        for (type, source, target), count in usage.links.items():
            was_type, kind = self._old.relation(type), self._new.relation(renames.relation(type))
            if was_type and kind and {source, target} <= self._labels:
                could, can = (source in e.sources and target in e.targets for e in (was_type, kind))
                barred[kind.name] += count * (could and not can)
        for name, count in (+barred).items():
            yield (
                f"{name} no longer allows the labels at the ends of "
                f"{plural(count, 'relation')}, which will be kept."
            )

    def defaults(self) -> Iterator[str]:
        """A default goes unsaid on a tag, so a span with no value looks as if it had that one."""
        spans, renames = self._usage.spans, self._renames
        before = {renames.attribute(each.name): each for each in self._old.attributes}
        for now in (each for each in self._new.attributes if each.default):
            was = before.get(now.name)
            is_same = was and was.default and renames.value(was.name, was.default)[1] == now.default
            settled = was.labels if was and is_same else ()
            bare = sum(spans.by_taker[label] for label in now.labels if label not in settled)
            for (label, name, value), count in spans.values.items():
                if label in now.labels and renames.attribute(name) == now.name:
                    is_lost = self._loses(name, value)
                    bare += count * is_lost if label in settled else -count * (not is_lost)
            if bare:
                yield (
                    f"{plural(bare, 'span')} will have no {now.name}, "
                    f"and may be mistaken for its default, {now.default}."
                )

    def suggestions(self) -> Iterator[str]:
        usage, old = self._usage, self._old
        spans, links = usage.suggested_spans.by_taker, usage.suggested_relations.by_taker
        for count, noun in (
            (sum(spans[name] for name in old.label_names if name not in self._labels), "span"),
            (sum(links[e.name] for e in old.relations if not self._keeps_type(e.name)), "relation"),
        ):
            if count:
                yield f"{plural(count, f'suggested {noun}')} will no longer be shown."
        values: Counter[tuple[str, str | None]] = Counter()
        for (name, value), count in usage.suggested_values.items():
            if self._loses(name, value):
                now = self._new.attribute(self._renames.attribute(name))
                values[self._worded(name, value), now.default if now else None] += count
        for (label, name, value), count in usage.suggested_spans.values.items():
            was, now = old.attribute(name), self._new.attribute(self._renames.attribute(name))
            is_taken = was and now and label in was.labels and label not in now.labels
            if is_taken and label in self._labels and not self._loses(name, value):
                values[self._worded(name, value), None] += count
        for (name, default), count in values.items():
            taken = f", and be accepted as {default}" if default else ""
            yield f"{plural(count, 'suggestion')} will lose {name}{taken}."

    def _loses(self, name: str, value: str) -> bool:
        return self._held(name, value) and not self._will_hold(*self._renames.value(name, value))

    def _keeps_type(self, name: str) -> bool:
        return self._new.relation(self._renames.relation(name)) is not None

    def _worded(self, name: str, value: str) -> str:
        """Free text is never quoted, as it may name a patient."""
        was, now = self._old.attribute(name), self._new.attribute(self._renames.attribute(name))
        return f"{name} = {value}" if now and was and value in was.values else name
