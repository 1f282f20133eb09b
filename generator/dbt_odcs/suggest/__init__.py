"""Proposes clauses from a table's profile. They should also hold for future good rows."""

from dbt_odcs.suggest.bounds import bounds
from dbt_odcs.suggest.keys import keys, relationships
from dbt_odcs.suggest.levels import anomalies, freshness, presence
from dbt_odcs.suggest.profile import FEWEST_ROWS, Profile, Suggestion
from dbt_odcs.suggest.values import enum, text_format


def suggestions(profile: Profile) -> list[Suggestion]:
    """In the order of their columns."""
    if profile.rows < FEWEST_ROWS:
        return []
    found = [*keys(profile), *relationships(profile), *freshness(profile), *anomalies(profile)]
    in_key = {name for each in found if each.keyword == "unique" for name in each.columns}
    for column in profile.columns.values():
        found += presence(profile, column)
        if column.filled >= FEWEST_ROWS:
            found += [*text_format(column)] or [*enum(column)] or [*(() if column.name in in_key else bounds(column))]
    order = list(profile.columns)
    return sorted(found, key=lambda each: order.index(each.columns[0]))
