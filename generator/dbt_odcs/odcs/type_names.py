"""The names that warehouses and file formats give to scalar types."""

from dbt_odcs.model import DataType, Kind


def integer(bits: int, unsigned: bool = False) -> DataType:
    return DataType(Kind.INTEGER, bits=bits, unsigned=unsigned)


def decimal(precision: int | None = None, scale: int | None = None) -> DataType:
    return DataType(Kind.DECIMAL, precision=precision, scale=scale)


STRING = DataType(Kind.STRING)
JSON = DataType(Kind.JSON)
REAL = DataType(Kind.FLOAT, bits=32)
DOUBLE = DataType(Kind.FLOAT, bits=64)
TIMESTAMP = DataType(Kind.TIMESTAMP)
ZONED_TIMESTAMP = DataType(Kind.TIMESTAMP, zoned=True)


def _names(types: dict[str, DataType]) -> dict[str, DataType]:
    return {name.strip(): type_ for names, type_ in types.items() for name in names.split(",")}


SCALARS = _names(
    {
        "varchar, character varying, char varying, nvarchar, varchar2, nvarchar2, national character varying": STRING,
        "text, string, str, utf8, ntext, tinytext, mediumtext, longtext, clob, nclob, citext, sysname": STRING,
        "xml, xmltype, inet, cidr, macaddr, tsvector, rowid, urowid, long varchar, large_string": STRING,
        "char, character, nchar, bpchar, national character, fixedstring": DataType(Kind.STRING, padded=True),
        "uuid, uniqueidentifier, guid": DataType(Kind.UUID),
        "binary, varbinary, bytea, blob, bytes, raw, long raw, bfile, image, longblob, mediumblob, tinyblob, varbyte,"
        " fixed, binary varying": DataType(Kind.BINARY),
        "boolean, bool, bit": DataType(Kind.BOOLEAN),
        "tinyint, int1, byteint, i8": integer(8),
        "smallint, int2, int16, short, smallserial, serial2, i16": integer(16),
        "integer, int, int4, int32, mediumint, serial, serial4, sint32, sfixed32, i32": integer(32),
        "bigint, int8, int64, long, bigserial, serial8, sint64, sfixed64, i64": integer(64),
        "hugeint, int128, i128": integer(128),
        "utinyint, uint8, u8": integer(8, True),
        "usmallint, uint16, u16": integer(16, True),
        "uinteger, uint32, uint, fixed32, u32": integer(32, True),
        "ubigint, uint64, fixed64, u64": integer(64, True),
        "uhugeint, uint128, u128": integer(128, True),
        "decimal, numeric, number, dec, decimal128": decimal(),
        "bignumeric, bigdecimal": decimal(76, 38),
        "money": decimal(19, 4),
        "smallmoney": decimal(10, 4),
        "real, float4, float32, binary_float, f32, float16, bfloat16": REAL,
        "float, double, double precision, float8, float64, binary_double, f64": DOUBLE,
        "date, date32": DataType(Kind.DATE),
        "time, time without time zone, time-millis, time-micros": DataType(Kind.TIME),
        "timetz, time with time zone": DataType(Kind.TIME, zoned=True),
        "timestamp, timestamp without time zone, timestamp_ntz, timestampntz, datetime, datetime2, smalldatetime,"
        " datetime64, timestamp_us, local-timestamp-millis, local-timestamp-micros": TIMESTAMP,
        "timestamp_s": DataType(Kind.TIMESTAMP, precision=0),
        "timestamp_ms": DataType(Kind.TIMESTAMP, precision=3),
        "timestamp_ns": DataType(Kind.TIMESTAMP, precision=9),
        "timestamptz, timestamp with time zone, timestamp with local time zone, timestamp_tz, timestamp_ltz,"
        " timestampltz, datetimeoffset, timestamp-millis, timestamp-micros": ZONED_TIMESTAMP,
        "interval, interval day to second, interval year to month": DataType(Kind.INTERVAL),
        "json, jsonb, variant, super": JSON,
    }
)

_WIDE_INTEGERS = "int, integer, smallint, tinyint, byteint, bigint"
_SPARK = _names({"float": REAL, "timestamp": ZONED_TIMESTAMP, "decimal, numeric": decimal(10, 0), "byte": integer(8)})

# Names that mean something else on the server that a contract describes.
BY_SERVER: dict[str, dict[str, DataType]] = {
    "snowflake": _names(
        {
            _WIDE_INTEGERS: integer(64),
            "number, decimal, numeric": decimal(38, 0),
            "float, real, float4": DOUBLE,
            "object": JSON,
        }
    ),
    "bigquery": _names(
        {_WIDE_INTEGERS: integer(64), "numeric, decimal": decimal(38, 9), "float": DOUBLE, "timestamp": ZONED_TIMESTAMP}
    ),
    "databricks": _SPARK,
    "spark": _SPARK,
    "oracle": _names({"date": TIMESTAMP, "long": STRING, "float": DOUBLE, "int, integer, smallint": decimal(38, 0)}),
    "sqlserver": _names({"tinyint": integer(8, True), "float": DOUBLE, "decimal, numeric": decimal(18, 0)}),
    "clickhouse": _names({"int8": integer(8)}),
    "duckdb": _names({"float": REAL}),
    "postgres": _names({"float": DOUBLE}),
    "redshift": _names({"float": DOUBLE, "decimal, numeric": decimal(18, 0)}),
}
