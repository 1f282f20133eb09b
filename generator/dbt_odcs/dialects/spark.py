from dbt_odcs.dialects.dialect import USUAL_SCALARS, Dialect
from dbt_odcs.dialects.patterns import JAVA

SPARK = Dialect(
    name="spark",
    sqlglot="spark",
    scalars={
        **USUAL_SCALARS,
        "string": "string",
        "binary": "binary",
        "int8": "tinyint",
        "int16": "smallint",
        "int32": "int",
        "float32": "float",
        "float64": "double",
        "timestamp": "timestamp_ntz",
        "timestamp_tz": "timestamp",
        "json": "string",  # few table formats hold a variant
    },
    own_types="timestamp|float",
    keeps_selected_digits=True,
    array="array<{item}>",
    struct="struct<{fields}>",
    struct_field="{name}: {type}",
    map="map<{key}, {value}>",
    quote_character="`",
    backslash_escapes=True,
    reserved=frozenset({"escape", "filter", "minus", "time", "unknown"}),
    ignores_empty_constraints=False,
    end_of_day="cast({0} as timestamp_ntz) + interval '1' day",
    in_zone="convert_timezone({1}, 'UTC', {0})",
    regex=JAVA,
)
