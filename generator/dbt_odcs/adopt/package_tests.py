"""Says what a test of dbt-utils or dbt-expectations promises, as clauses with the same result on every table.

The packages' own SQL decides. So a set also makes its column required, as dbt-expectations fails a null there.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from dbt_odcs.adopt.column_types import RealType, is_free_text
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import Kind

# The part of regular expressions that ECMA-262, Postgres and RE2 read alike. It has no `.`, `\d` or `\w`.
_PORTABLE_PATTERN = re.compile(
    r"(?:\[\^?(?:[\w@.%+ /:,#=-]|\\[.+-])+\]|\\[.+*?()|$^/-]|\{\d+(?:,\d*)?\}|\((?!\?)|[\w@%/:,#= ^$|)*+?-])+", re.ASCII
)
_UNITS = {"second": "s", "minute": "min", "hour": "h", "day": "d", "week": "w"}


class Column(NamedTuple):
    name: str  # in the contract
    sql: str
    type: RealType
    is_required: bool


@dataclass(frozen=True)
class Test:
    arguments: Mapping[str, Any]
    column: Column | None
    columns: Mapping[str, Column]  # of the table, by name in lower case
    dialect: Dialect

    def get(self, name: str, default: Any = None) -> Any:
        return default if self.arguments.get(name) is None else self.arguments[name]


@dataclass(frozen=True)
class Meaning:
    """What a test promises, as clauses or as SQL. If it has neither, the contract already makes that promise."""

    options: Mapping[str, Any] = field(default_factory=dict)  # the column's `logicalTypeOptions`
    flags: Sequence[str] = ()  # `required` or `unique`
    values: Mapping[str, Any] | None = None  # as the arguments of `accepted_values`
    rules: Sequence[Mapping[str, Any]] = ()  # quality rules of the column, or of the object where there is none
    latency: Mapping[str, Any] | None = None
    failing: str | None = None  # the condition of a row that fails
    repeated: Sequence[str] = ()  # the columns that no two of those rows may share

    @property
    def has_clauses(self) -> bool:
        return bool(self.options or self.flags or self.values or self.rules or self.latency)


def _is_number(value: object) -> bool:
    return type(value) in (int, float) and re.fullmatch(r"-?\d{1,15}(\.\d{1,9})?", str(value)) is not None


def _outside(value: str, low: object, high: object, inclusive: bool) -> str:
    limits = ((sign + "=" * inclusive, limit) for sign, limit in ((">", low), ("<", high)) if limit is not None)
    return f"not ({' and '.join(f'{value} {sign} {limit}' for sign, limit in limits)})"


def _range(test: Test) -> Meaning | None:
    low, high = test.get("min_value"), test.get("max_value")
    inclusive = bool(test.get("inclusive", True) and not test.get("strictly"))
    names = ("minimum", "maximum") if inclusive else ("exclusiveMinimum", "exclusiveMaximum")
    options = {name: limit for name, limit in zip(names, (low, high), strict=True) if limit is not None}
    if not (test.column and options):
        return None
    # A bound refuses NaN, which SQL takes for the highest number. A 32-bit float is rounded before it is compared.
    type_ = test.column.type.parsed
    is_exact = type_ and (
        type_.kind in (Kind.INTEGER, Kind.DECIMAL)
        or (type_.kind is Kind.FLOAT and high is not None and all(type(each) is int for each in options.values()))
    )
    options = options if is_exact and all(map(_is_number, options.values())) else {}
    return Meaning(options, failing=_outside(test.column.sql, low, high, inclusive))


def _lengths(test: Test) -> Meaning | None:
    low, high = (test.get(name, test.get("value")) for name in ("min_value", "max_value"))
    step = int(bool(test.get("strictly")))
    limits = {name: limit for name, limit in (("minLength", low), ("maxLength", high)) if limit is not None}
    if not (test.column and is_free_text(test.column.type) and limits):
        return None
    if not all(type(limit) is int and limit >= step for limit in limits.values()):
        return None
    options = {name: limit + (step if name == "minLength" else -step) for name, limit in limits.items()}
    return Meaning(options, failing=_outside(f"length({test.column.sql})", low, high, not step))


def _pattern(test: Test) -> Meaning | None:
    regex, column = test.get("regex"), test.column
    if not (column and is_free_text(column.type) and isinstance(regex, str)) or test.get("flags") or "'" in regex:
        return None
    options = {"pattern": regex} if _PORTABLE_PATTERN.fullmatch(regex) else {}
    if test.dialect.name == "postgres":  # where the package fails a null
        return Meaning(options, ["required"] * bool(options), failing=f"not coalesce({column.sql} ~ '{regex}', false)")
    if test.dialect.name == "duckdb":
        return Meaning(options, failing=f"not regexp_matches({column.sql}, '{regex}')")
    # The other warehouses read a backslash in a string as an escape, and the package fails an empty match on Spark.
    is_alike = options and "\\" not in regex and test.dialect.name not in ("spark", "databricks")
    return Meaning(options) if is_alike else None


def _set(test: Test) -> Meaning | None:
    values = {"values": test.get("value_set"), "quote": test.get("quote_values", True)}
    return Meaning(flags=["required"], values=values) if test.column else None


def _not_in_set(test: Test) -> Meaning | None:
    values = test.get("values")
    if not (test.column and isinstance(values, list) and values):
        return None
    listed = ", ".join(f"'{value}'" if test.get("quote", True) else str(value) for value in values)
    return Meaning(failing=f"{test.column.sql} in ({listed})")


def _not_null(test: Test) -> Meaning | None:
    return Meaning(flags=["required"], failing=f"{test.column.sql} is null") if test.column else None


def _not_empty(test: Test) -> Meaning | None:
    if not (test.column and is_free_text(test.column.type)):
        return None
    if test.get("trim_whitespace", True) is True:
        return Meaning(failing=f"trim({test.column.sql}) = ''")
    return Meaning({"minLength": 1}, failing=f"{test.column.sql} = ''")


def _unique(test: Test) -> Meaning | None:
    column = test.column
    return Meaning(flags=["unique"], failing=f"{column.sql} is not null", repeated=[column.sql]) if column else None


def _unique_together(test: Test) -> Meaning | None:
    """`duplicateValues` skips a key with a null part. The packages count it, unless they are told not to."""
    names = test.get("combination_of_columns", test.get("column_list"))
    columns = [test.columns[str(name).lower()] for name in names or () if str(name).lower() in test.columns]
    skips = test.get("ignore_row_if", "all_values_are_missing") if test.get("column_list") else None
    if not (isinstance(names, list) and columns and len(columns) == len(names)) or test.column:
        return None
    joint = {None: None, "all_values_are_missing": " or ", "any_value_is_missing": " and "}.get(skips, "")
    if joint == "":
        return None
    rule = {"metric": "duplicateValues", "mustBe": 0, "arguments": {"properties": [each.name for each in columns]}}
    is_exact = skips == "any_value_is_missing" or all(each.is_required for each in columns)
    counted = joint.join(f"{each.sql} is not null" for each in columns) if joint else ""
    return Meaning(rules=[rule] * is_exact, failing=counted, repeated=[each.sql for each in columns])


def _expression(test: Test) -> Meaning | None:
    expression = test.get("expression")
    subject = f"{test.column.sql} " if test.column else ""
    return Meaning(failing=f"not ({subject}{expression.strip()})") if isinstance(expression, str) else None


def _pair(sign: str) -> Callable[[Test], Meaning | None]:
    def meaning(test: Test) -> Meaning | None:
        first, second = test.get("column_A"), test.get("column_B")
        return (
            Meaning(failing=f"not ({first} {sign}{'=' * bool(test.get('or_equal'))} {second})")
            if first and second
            else None
        )

    return meaning


def _null_share(test: Test) -> Meaning | None:
    least = test.get("at_least")
    if not (test.column and _is_number(least) and 0 <= least <= 1 and test.get("at_most", 1) == 1):
        return None
    percent = (1 - Decimal(str(least))) * 100
    limit = int(percent) if percent == int(percent) else float(percent)
    return Meaning(rules=[{"metric": "nullValues", "unit": "percent", "mustBeLessOrEqualTo": limit}])


def _row_count(test: Test) -> Meaning | None:
    names = (
        ("mustBeGreaterThan", "mustBeLessThan")
        if test.get("strictly")
        else ("mustBeGreaterOrEqualTo", "mustBeLessOrEqualTo")
    )
    given = zip((*names, "mustBe"), map(test.get, ("min_value", "max_value", "value")), strict=True)
    limits = {operator: limit for operator, limit in given if limit is not None}
    if test.column or not (limits and all(map(_is_number, limits.values()))):
        return None
    return Meaning(rules=[{"metric": "rowCount", operator: limit} for operator, limit in limits.items()])


def _recency(test: Test) -> Meaning | None:
    column, unit, amount = test.columns.get(str(test.get("field")).lower()), test.get("datepart"), test.get("interval")
    if not (column and column.type.parsed and unit in _UNITS and type(amount) is int and amount > 0):
        return None
    # A latency counts a date from the end of its day, as `ignore_time_component` does.
    by_day = bool(test.get("ignore_time_component"))
    if column.type.parsed.kind is not (Kind.DATE if by_day else Kind.TIMESTAMP) or (
        by_day and unit not in ("day", "week")
    ):
        return None
    return Meaning(latency={"value": amount, "unit": _UNITS[unit], "element": column.name})


def _exists(test: Test) -> Meaning | None:
    return Meaning() if test.column else None


def _of_type(test: Test) -> Meaning | None:
    """Translates a test of a column's type.

    The contract has the real type, so it covers the test if that is one of the test's types.
    """
    wanted = test.get("column_type_list", [test.get("column_type")])
    if not (test.column and isinstance(wanted, list)):
        return None
    real = test.column.type.native.lower()
    names = {real} if test.dialect.name == "duckdb" else {real, re.sub(r"\(.*\)", "", real)}
    return Meaning() if names & {str(name).lower() for name in wanted} else None


_BOUNDS = "min_value max_value strictly row_condition"
_EXPECT = "dbt_expectations.expect_"
# Each test, with the arguments that are understood. Any other argument leaves it a dbt test.
TESTS: dict[str, tuple[Callable[[Test], Meaning | None], str]] = {
    "dbt_utils.accepted_range": (_range, "min_value max_value inclusive"),
    "dbt_utils.expression_is_true": (_expression, "expression"),
    "dbt_utils.not_accepted_values": (_not_in_set, "values quote"),
    "dbt_utils.not_empty_string": (_not_empty, "trim_whitespace"),
    "dbt_utils.not_null_proportion": (_null_share, "at_least at_most"),
    "dbt_utils.recency": (_recency, "field datepart interval ignore_time_component"),
    "dbt_utils.unique_combination_of_columns": (_unique_together, "combination_of_columns quote_columns"),
    f"{_EXPECT}column_pair_values_A_to_be_greater_than_B": (_pair(">"), "column_A column_B or_equal row_condition"),
    f"{_EXPECT}column_pair_values_to_be_equal": (_pair("="), "column_A column_B row_condition"),
    f"{_EXPECT}column_to_exist": (_exists, ""),
    f"{_EXPECT}column_value_lengths_to_be_between": (_lengths, _BOUNDS),
    f"{_EXPECT}column_value_lengths_to_equal": (_lengths, "value row_condition"),
    f"{_EXPECT}column_values_to_be_between": (_range, _BOUNDS),
    f"{_EXPECT}column_values_to_be_in_set": (_set, "value_set quote_values"),
    f"{_EXPECT}column_values_to_be_in_type_list": (_of_type, "column_type_list"),
    f"{_EXPECT}column_values_to_be_of_type": (_of_type, "column_type"),
    f"{_EXPECT}column_values_to_be_unique": (_unique, "row_condition"),
    f"{_EXPECT}column_values_to_match_regex": (_pattern, "regex row_condition is_raw flags"),
    f"{_EXPECT}column_values_to_not_be_null": (_not_null, "row_condition"),
    f"{_EXPECT}compound_columns_to_be_unique": (
        _unique_together,
        "column_list quote_columns ignore_row_if row_condition",
    ),
    f"{_EXPECT}table_row_count_to_be_between": (_row_count, "min_value max_value strictly"),
    f"{_EXPECT}table_row_count_to_equal": (_row_count, "value"),
}


def query_of(meaning: Meaning, conditions: Sequence[str], dialect: Dialect) -> str | None:
    """Returns a SQL rule that counts the failing rows among those that meet the conditions, or None if a SQL rule would
    interpret the SQL differently.
    """
    import sqlglot  # slow to import
    from sqlglot import exp

    if meaning.failing is None:
        return None
    parts = list(filter(None, [*conditions, meaning.failing]))
    where = " and ".join(f"({part})" if parts[1:] else part for part in parts)
    # A SQL rule has placeholders of its own, and dbt renders Jinja in a test's arguments.
    if re.search(r"\{[{%#\s]*[A-Za-z_]|\{[{%#]|\$\{|;|--|\b(env_var|ref|source|var|doc)\s*\(", where):
        return None
    try:
        tree = sqlglot.parse_one(where or "true", read=dialect.sqlglot)
    except sqlglot.errors.SqlglotError:
        return None
    if tree.find(exp.Select, exp.AggFunc, exp.Window):
        return None
    rows = f"from {{object}} where {where}" if where else "from {object}"
    if not meaning.repeated:
        return f"select count(*) {rows}"
    groups = f"select 1 as one {rows} group by {', '.join(meaning.repeated)} having count(*) > 1"
    return f"select count(*) from ({groups}) as repeated"
