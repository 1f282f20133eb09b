"""Tells whether a SQL rule can let a sensitive value out: in its result, or in the error of a cast."""

from collections.abc import Collection, Iterator

from sqlglot import exp

# A value inside one of these reaches the result only as a count, or as true or false.
_OPAQUE = (exp.Count, exp.CountIf, exp.Predicate, exp.Where)
_READS = (exp.Column, exp.Star, exp.Columns, exp.PositionalColumn)
_CONVERSIONS = (
    *(exp.Cast, exp.ToNumber, exp.ToBoolean, exp.ToDouble, exp.ParseJSON, exp.JSONExtract, exp.JSONExtractScalar),
    *(exp.StrToDate, exp.StrToTime, exp.StrToUnix, exp.TsOrDsToDate, exp.TsOrDsToTimestamp, exp.UnixToTime),
    *(exp.Date, exp.Time, exp.Datetime, exp.Timestamp, exp.ParseDatetime, exp.ParseTime),
)
_NOT_TEXT = (exp.Boolean, exp.CurrentDate, exp.CurrentTimestamp, exp.Interval)


def returns_secret(query: exp.Query, harmless: Collection[str], secret: Collection[str]) -> bool:
    """Whether the query may return a sensitive value.

    `harmless` and `secret` are column names in lower case. A name that is in neither, and is not an alias, counts as
    sensitive.
    """
    selects = list(query.find_all(exp.Select))
    aliases = {alias.alias.lower() for alias in query.find_all(exp.Alias)}
    known = {*harmless, *aliases}.difference(secret)
    outermost = (each for each in selects if not each.find_ancestor(exp.Select, exp.CTE))
    if not any(read for select in outermost for read in _reads(select)):
        return False
    sources = (read for each in query.find_all(exp.Unnest, exp.Lateral) for read in each.find_all(exp.Column))
    reads = (*(read for select in selects for read in _reads(select)), *sources)
    # A star passes columns on under their own names, except in a union or with a list of new names.
    renames = query.find(exp.SetOperation) or any(alias.columns for alias in query.find_all(exp.TableAlias))
    return any(
        bool(renames) or read.parent_select is query if read.is_star else read.name.lower() not in known
        for read in reads
    )


def converted_secrets(query: exp.Query, secret: Collection[str]) -> list[str]:
    """Finds the sensitive columns that the query casts, as a warehouse quotes a value that it cannot convert.

    A cast after `then` is assumed to be guarded.
    """
    casts = (
        cast
        for cast in query.find_all(*_CONVERSIONS)
        if not isinstance(cast, exp.TryCast)
        and cast.arg_key != "true"
        and not (isinstance(cast, exp.Cast) and cast.is_type(*exp.DataType.TEXT_TYPES))
    )
    implicit = (column for column in query.find_all(exp.Column) if _meets_another_type(column))
    reads = (*(read for cast in casts if cast.this for read in _shown(cast.this)), *implicit)
    return sorted({read.name.lower() for read in reads}.intersection(secret))


def _meets_another_type(column: exp.Column) -> bool:
    """As in `code = 0`, for which some warehouses cast the column."""
    if not isinstance(column.parent, exp.Binary | exp.Between | exp.In) or isinstance(column.parent, exp.DPipe):
        return False
    return any(other.is_number or isinstance(other, _NOT_TEXT) for other in column.parent.iter_expressions())


def _reads(select: exp.Select) -> Iterator[exp.Expr]:
    return (read for value in select.expressions for read in _shown(value))


def _shown(value: exp.Expr) -> Iterator[exp.Expr]:
    """The columns whose values can come out of an expression."""
    if isinstance(value, _READS):
        yield value
    elif isinstance(value, exp.Select):
        yield from _reads(value)
    elif not isinstance(value, _OPAQUE):
        for part in value.iter_expressions():
            yield from _shown(part)
