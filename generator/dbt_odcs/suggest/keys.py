"""What identifies a row, and what it points at."""

from collections.abc import Iterator

from dbt_odcs.suggest.profile import FEWEST_ROWS, Measured, Profile, Suggestion

_LEAST_REACH = 2 / 3


def keys(profile: Profile) -> Iterator[Suggestion]:
    """Values can differ by chance, so a key must also look like one."""
    evidence, found = f"no repeat in {profile.rows:,} rows", False
    for position, column in enumerate(profile.columns.values()):
        if column.distinct == profile.rows and _is_key(column, position, found):
            found = True
            yield Suggestion((column.name,), "unique", True, evidence)
    for first, second, distinct in () if found else profile.pairs:
        sizes = [profile.columns[name].distinct or 1 for name in (first, second)]
        repeats_by_chance = profile.rows**2 / (2 * sizes[0] * sizes[1])
        if distinct == profile.rows and repeats_by_chance >= 20 and max(sizes) <= profile.rows / 1.2:
            yield Suggestion((first, second), "unique", True, f"{evidence}, where chance would give many")
            return


def _is_key(column: Measured, position: int, has_key: bool) -> bool:
    is_random = column.kind == "uuid" or column.formats["uuid"] == column.filled
    span = column.high - column.low if column.high is not None and column.low is not None else None
    if has_key:
        return column.is_identifier and column.filled >= 1000 and column.words[-1] not in ("id", "fk")
    if column.kind in ("date", "timestamp"):
        # One row a day, an hour or a month, and not events that happen to differ.
        step = 86400 if column.kind == "date" else 3600
        if span is None or span % 3600 or (column.low or 0) % 3600:
            return False
        return position == 0 or span < 3 * step * column.filled
    if column.is_identifier or is_random:
        return position < 2 or column.filled >= 1000 or column.words == ["id"]
    is_dense = column.kind == "integer" and span is not None and span < 2 * column.filled
    is_code = column.kind == "text" and span is not None and span <= 4
    return position == 0 and (is_dense or is_code)


def relationships(profile: Profile) -> Iterator[Suggestion]:
    """For each column, the likeliest parent that has all its values."""
    linked = set()
    for name, reference, orphans, reach in profile.parents:
        column = profile.columns[name]
        # Two unrelated counters overlap by chance: 1 to 175 lies within 1 to 604.
        if (
            not orphans
            and reach >= _LEAST_REACH
            and name not in linked
            and column.filled >= FEWEST_ROWS
            and (column.distinct or 0) > 1
        ):
            linked.add(name)
            yield Suggestion((name,), "relationship", reference, f"all {column.filled:,} values are there")
