"""BigQuery.

Its types have no sizes here, because dbt casts a null to each type, and BigQuery refuses sizes in a cast.
"""

from dbt_odcs.dialects.dialect import Dialect
from dbt_odcs.dialects.patterns import RE2

_RESERVED = """
assert_rows_modified contains cube current define enum escape exclude exists extract following grouping groups hash if
ignore interval lookup merge new no nulls of over partition preceding proto range recursive respect rollup rows set
treat unbounded unnest within
"""

BIGQUERY = Dialect(
    name="bigquery",
    sqlglot="bigquery",
    scalars={
        "string": "string",
        "binary": "bytes",
        "boolean": "bool",
        "int64": "int64",
        "uint64": "numeric",
        "int128": "bignumeric",
        "decimal": "numeric",
        "decimal(38,9)": "numeric",
        "decimal(p,s)": "bignumeric",
        "float64": "float64",
        "date": "date",
        "time": "time",
        "timestamp": "datetime",
        "timestamp_tz": "timestamp",
        "interval": "interval",
        "json": "json",
    },
    own_types="timestamp|geography|range<.*>",
    array="array<{item}>",
    struct="struct<{fields}>",
    arrays_of_arrays=False,
    max_decimal_precision=76,
    max_name_bytes=300,
    quote_character="`",
    backslash_escapes=True,
    reserved=frozenset(_RESERVED.split()),
    constraints=frozenset(),  # it refuses not_null on an array, and enforces no key
    end_of_day="datetime_add(datetime({0}), interval 1 day)",
    in_zone="timestamp({0}, {1})",
    regex=RE2,
)
