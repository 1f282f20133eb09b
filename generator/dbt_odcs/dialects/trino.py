"""Trino, with the types that an Iceberg table can hold."""

from dbt_odcs.dialects.dialect import USUAL_SCALARS, Dialect
from dbt_odcs.dialects.patterns import JAVA

_RESERVED = """
alter cube current_path deallocate delete drop escape execute exists extract grouping insert json_array json_exists
json_object json_query json_table json_value listagg normalize prepare recursive rollup skip trim uescape unnest values
"""

TRINO = Dialect(
    name="trino",
    sqlglot="trino",
    scalars={
        **USUAL_SCALARS,
        "string": "varchar",
        "uuid": "uuid",
        "binary": "varbinary",
        "float64": "double",
        "time": "time(6)",
        "timestamp": "timestamp(6)",
        "timestamp_tz": "timestamp(6) with time zone",
        "json": "varchar",
    },
    array="array({item})",
    struct="row({fields})",
    map="map({key}, {value})",
    fold=str.lower,
    reserved=frozenset(_RESERVED.split()),
    constraints=frozenset({"not_null"}),
    in_zone="with_timezone({0}, {1})",
    regex=JAVA,
)
