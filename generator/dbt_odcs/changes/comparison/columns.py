"""Pairs the columns of two versions of an object, at every depth, and compares each pair."""

from collections.abc import Iterator, Sequence

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Pairing, Recorder, pair
from dbt_odcs.changes.comparison.config import compare_config
from dbt_odcs.changes.comparison.constraints import Checked, compare_constraints, compare_severities
from dbt_odcs.changes.comparison.enforcement import compare_column_guards
from dbt_odcs.changes.comparison.metadata import canonical, compare_common, compare_deprecation, compare_fields
from dbt_odcs.changes.comparison.types import compare_types
from dbt_odcs.changes.criteria import Criteria
from dbt_odcs.clauses import Clause, by_column, kinds
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Check, Column, ColumnPath, Table
from dbt_odcs.model.checks import ITEMS, KEYS, REPEATED_STEPS, VALUES
from dbt_odcs.model.privacy import config_without_masks

Renames = dict[ColumnPath, ColumnPath]  # the old path of every column that is in both versions, by its new one
_OF_THE_TYPE = ("format", "elementType", "timezone")


def compare_columns(
    recorder: Recorder, old: Table, new: Table, clauses: Sequence[Sequence[Clause]], criteria: Criteria
) -> Renames:
    """`clauses` holds those of the old object, and those of the new."""
    walker = _Walker(recorder, old, new, clauses, criteria)
    walker.compare_level(old.columns, new.columns, new.where("properties"))
    _compare_key(recorder, old, new, walker.old_paths)
    olds, news = ([each for each in side if each.columns[1:]] for side in clauses)
    compare_severities(recorder, olds, news, new.at)
    return walker.old_paths


def all_paths(columns: Sequence[Column]) -> Iterator[ColumnPath]:
    for column in columns:
        yield column.path
        yield from all_paths(_parts(column))


class _Walker:
    def __init__(
        self, recorder: Recorder, old: Table, new: Table, clauses: Sequence[Sequence[Clause]], criteria: Criteria
    ) -> None:
        self.recorder, self.criteria = recorder, criteria
        # Expressions over two different tables cannot be compared.
        self.is_same_view = old.options.served_from == new.options.served_from is not None
        self.old_clauses, self.new_clauses = map(by_column, clauses)
        self.quoted = (old.forces_quotes, new.forces_quotes)
        self.old_paths: Renames = {}

    def compare_level(self, olds: Sequence[Column], news: Sequence[Column], parent_at: Location) -> None:
        pairing = _pair_columns(olds, news)
        for old, new in pairing:
            self.old_paths[new.path] = old.path
            self._compare(self.recorder.of_columns(old.path), old, new)
        for old in pairing.removed:
            rule = rulebook.CONSTRAINT_LOOSENED if old.physical_name in REPEATED_STEPS else rulebook.COLUMN_REMOVED
            self.recorder.of_columns(old.path).add(rule, parent_at, "", _type_text(old), None)
        for new in pairing.added:
            rule = rulebook.REQUIRED_COLUMN_ADDED if new.required else rulebook.COLUMN_ADDED
            rule = rulebook.CONSTRAINT_TIGHTENED if new.physical_name in REPEATED_STEPS else rule
            self.recorder.of_columns(new.path).add(rule, new.at, "", None, _type_text(new))

    def _compare(self, recorder: Recorder, old: Column, new: Column) -> None:
        if old.physical_name != new.physical_name:
            at = new.where("physicalName" if "physicalName" in new.locations else "name")
            recorder.add(rulebook.COLUMN_RENAMED, at, "", old.physical_name, new.physical_name)
        else:
            compare_fields(recorder, old, new, name="name")
            self._compare_quoting(recorder, old, new)
        olds, news = self.old_clauses[old.path], self.new_clauses[new.path]
        retyped = compare_types(recorder, old, new)
        if old.required != new.required:
            rule = rulebook.REQUIRED_ADDED if new.required else rulebook.REQUIRED_REMOVED
            recorder.add(rule, new.where("required"), "required", old.required, new.required)
        was_unique, is_unique = _is_unique(olds), _is_unique(news)
        if was_unique != is_unique and (old.check(kinds.UNIQUE) or new.check(kinds.UNIQUE)):
            rule = rulebook.UNIQUE_ADDED if is_unique else rulebook.UNIQUE_REMOVED
            recorder.add(rule, new.where("unique"), "unique", was_unique, is_unique)
        compare_constraints(recorder, _checked(old, olds), _checked(new, news), retyped)
        compare_severities(recorder, olds, news, new.where("customProperties"))
        zones = (old.default_timezone or "UTC", new.default_timezone or "UTC")
        if zones[0] != zones[1]:
            recorder.add(rulebook.MEANING_CHANGED, new.where("defaultTimezone"), "defaultTimezone", *zones)
        expressions = old.options.expression, new.options.expression
        if self.is_same_view and canonical(expressions[0]) != canonical(expressions[1]):
            recorder.add(rulebook.MEANING_CHANGED, new.where("customProperties"), "expression", *expressions)
        compare_column_guards(recorder, old, new, self.criteria)
        compare_config(recorder, config_without_masks(old), config_without_masks(new), new.where("customProperties"))
        _compare_documentation(recorder, old, new, retyped)
        old_parts, new_parts = _parts(old), _parts(new)
        if not retyped or (old_parts and new_parts):
            self.compare_level(old_parts, new_parts, new.at)

    def _compare_quoting(self, recorder: Recorder, old: Column, new: Column) -> None:
        """The warehouse folds the case of a plain name, unless it is quoted."""
        name = new.physical_name
        was, is_now = (is_forced(each) for each, is_forced in zip((old, new), self.quoted, strict=True))
        if was != is_now and len(new.path) == 1 and name.isidentifier() and name != name.lower():
            names = (f'"{name}"' if quoted else name for quoted in (was, is_now))
            recorder.add(rulebook.COLUMN_RENAMED, new.at, "quote", *names)


def _checked(column: Column, clauses: Sequence[Clause]) -> Checked:
    return Checked(column, [clause.origin for clause in clauses if isinstance(clause.origin, Check)])


def _pair_columns(olds: Sequence[Column], news: Sequence[Column]) -> Pairing[Column]:
    return pair(
        olds,
        news,
        lambda column: column.physical_name if column.physical_name in REPEATED_STEPS else None,
        lambda column: column.id,
        lambda column: column.name,
        lambda column: column.physical_name,
        lambda column: column.physical_name.lower(),
    )


def _parts(column: Column) -> list[Column]:
    """Its properties, and the parts that only its type spells out, as in `struct<a int>`."""
    type_ = column.type
    inner = [*type_.fields, (KEYS, type_.key), (VALUES if type_.key else ITEMS, type_.element)]
    described = {child.physical_name.lower() for child in column.children}
    return [
        *column.children,
        *(
            Column(at=column.where("physicalType"), name=name, path=(*column.path, name), type=part)
            for name, part in inner
            if part and name.lower() not in described
        ),
    ]


def _type_text(column: Column) -> str:
    return column.physical_type or column.logical_type or str(column.type)


def _is_unique(clauses: Sequence[Clause]) -> bool:
    return any(each.kind is kinds.UNIQUE or (each.kind is kinds.PRIMARY_KEY and not each.warns) for each in clauses)


def _compare_key(recorder: Recorder, old: Table, new: Table, old_paths: Renames) -> None:
    after = tuple(old_paths.get((name,), (f"+{name}",))[0] for name in new.primary_key)
    # Without positions, the key's order is only that of the properties.
    positioned = all(
        "primaryKeyPosition" in column.locations for column in old.columns + new.columns if column.in_primary_key
    )
    if set(old.primary_key) != set(after) or (positioned and old.primary_key != after):
        at = next((column.where("primaryKey") for column in new.columns if column.in_primary_key), new.at)
        rule = rulebook.KEY_CHANGED if old.primary_key else rulebook.KEY_ADDED
        recorder.add(rule, at, "", *(", ".join(table.primary_key) or None for table in (old, new)))


def _compare_documentation(recorder: Recorder, old: Column, new: Column, retyped: bool) -> None:
    compare_deprecation(recorder, old.deprecated, new.deprecated, new)
    compare_fields(recorder, old, new, classification="classification", critical="criticalDataElement")
    handled = ["data_type", "severity", *_OF_THE_TYPE * retyped]
    if all(bool(zone.value) == each.type.zoned for each in (old, new) if (zone := each.attributes.get("timezone"))):
        handled.append("timezone")
    if old.check(kinds.ENUM) or new.check(kinds.ENUM):
        handled.append("enum")
        labels = _enum_labels(old), _enum_labels(new)
        for value in labels[0]:
            if value in labels[1] and canonical(labels[0][value]) != canonical(labels[1][value]):
                recorder.add(
                    rulebook.METADATA_CHANGED, new.where("enum"), f"enum {value}", *(each[value] for each in labels)
                )
    compare_common(recorder, old, new, "property", handled)


def _enum_labels(column: Column) -> dict[str, dict[str, object]]:
    check, written = column.check(kinds.ENUM), column.attributes.get("enum")
    labels: dict[str, dict[str, object]] = {value: {} for value in (check.value if check else ())}
    for entry in written.value if written and isinstance(written.value, list) else ():
        if isinstance(entry, dict):
            labels[str(entry.get("value"))] = {key: item for key, item in entry.items() if key != "value"}
    return labels
