"""The SQL that differs by warehouse. For one that is not listed, only standard SQL is exported."""

from dataclasses import dataclass

from dbt_odcs.dialects import Dialect
from dbt_odcs.exports.ledger import Inexpressible
from dbt_odcs.model import Kind


@dataclass(frozen=True, slots=True, kw_only=True)
class Words:
    matches: str
    size: str
    exact: str  # a float as a decimal
    number: str  # a type for any measured value
    type_of: str
    holds_nan: tuple[Kind, ...]
    reads_json: bool


_WORDS = {
    "postgres": Words(
        matches="{value} ~ {pattern}",
        size="cardinality({})",
        exact="cast(cast({} as varchar) as numeric)",
        number="numeric",
        type_of="pg_typeof({})",
        holds_nan=(Kind.FLOAT, Kind.DECIMAL),
        reads_json=True,
    ),
    "duckdb": Words(
        matches="regexp_matches({value}, {pattern})",
        size="len({})",
        exact="cast(cast({} as varchar) as decimal(38,18))",
        number="double",
        type_of="typeof({})",
        holds_nan=(Kind.FLOAT,),
        reads_json=False,
    ),
}


def has_words(dialect: Dialect) -> bool:
    return dialect.name in _WORDS


def words(dialect: Dialect) -> Words:
    if not has_words(dialect):
        raise Inexpressible(f"its SQL is written only for {' and '.join(_WORDS)}")
    return _WORDS[dialect.name]
