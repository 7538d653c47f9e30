"""States that a merge can leave the scheme in, and that it should never be in."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from sqlalchemy import Table

from cner_desktop.formats.columns import listed
from cner_desktop.phrasing import plural
from cner_desktop.project.project import Project
from cner_desktop.project.records.scheme.label_set import LabelSet
from cner_desktop.project.records.scheme.stored import put_part, widen_scheme
from cner_desktop.project.scheme import uses
from cner_desktop.project.scheme.labels import (
    bring_in,
    label_uses,
    merge_labels,
    remove_label,
    set_label_key,
    tell_apart,
    twins,
)
from cner_desktop.project.storage import tables
from cner_desktop.project.team.merging.conflict import ACTION, Conflict
from cner_desktop.project.team.merging.proposals import (
    proposed_label_ids,
    proposed_parts,
)
from cner_model.annotations.built_in import attribute_for
from cner_model.annotations.schemes import Scheme


def scheme_conflicts(project: Project) -> list[Conflict]:
    labels = project.labels()
    return [
        *_over_removed_labels(project, labels),
        *_over_removed_parts(project),
        *_over_twins(project, labels),
    ]


def _over_removed_labels(project: Project, labels: LabelSet) -> Iterator[Conflict]:
    def restore(label_id: str) -> None:
        with project.edit(ACTION) as edit:
            bring_in(edit, label_id)

    proposed = proposed_label_ids(project)
    for label_id, (spans, _) in sorted(label_uses(project).items()):
        if labels.shown_as(label_id) is None and label_id not in proposed:
            yield Conflict(
                f"The label {labels[label_id].name} was removed, but has {plural(spans, 'span')}.",
                {
                    "Bring the label back": partial(restore, label_id),
                    "Delete those spans": partial(remove_label, project, label_id),
                },
            )


def _over_removed_parts(project: Project) -> Iterator[Conflict]:
    """One copy may have used an attribute's value, or a relation type, that another removed."""

    def restore(table: Table, name: str, values: Sequence[str] = ()) -> None:
        with project.edit(ACTION) as edit:
            if table is tables.relation_types:
                put_part(edit, table, name)
            else:
                widen_scheme(edit, Scheme(attributes=(attribute_for(name, values),)))

    def delete(values: Collection[uses.Value] = (), types: Collection[str] = ()) -> None:
        with project.edit(ACTION) as edit:
            uses.delete_values(edit, values)
            uses.delete_relations(edit, types)

    scheme, proposed = project.scheme(), proposed_parts(project)
    with project.read() as connection:
        values, relations = uses.value_uses(connection), uses.relation_uses(connection)
    held, strays = uses.holds(scheme.widened(proposed)), dict[str, list[uses.Value]]()
    for value in sorted(values):
        if not held(*value):
            strays.setdefault(value[0], []).append(value)
    for name, some in strays.items():
        count, texts = sum(values[each] for each in some), [text for _, text in some]
        yield Conflict(
            f"The attribute {name} has {plural(count, 'value')} that the scheme lacks: "
            f"{listed(texts)}.",
            {
                "Add them to the scheme": partial(restore, tables.attributes, name, texts),
                "Delete those values": partial(delete, values=some),
            },
        )
    for name, count in sorted(relations.items()):
        if not scheme.relation(name) and not proposed.relation(name):
            yield Conflict(
                f"The relation type {name} was removed, but has {plural(count, 'relation')}.",
                {
                    "Bring the type back": partial(restore, tables.relation_types, name),
                    "Delete those relations": partial(delete, types=[name]),
                },
            )


def _over_twins(project: Project, labels: LabelSet) -> Iterator[Conflict]:
    def part() -> None:
        with project.edit(ACTION) as edit:
            tell_apart(edit)

    for first, second in twins(labels, "name"):
        join = partial(merge_labels, project, second.id, first.id)
        choices: dict[str, Callable[[], None]] = {"Make them one": join, "Rename the later": part}
        yield Conflict(f"Two labels are called {first.name}.", choices)
    for first, second in twins(labels, "key"):
        if first.name != second.name:
            free = partial(set_label_key, project, second.id, None)
            question = f"The labels {first.name} and {second.name} share the key {first.key}."
            yield Conflict(question, {f"Leave it to {first.name}": free})
