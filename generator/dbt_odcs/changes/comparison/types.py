"""Decides whether a type became wider, narrower or something else."""

from dataclasses import replace

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Recorder
from dbt_odcs.clauses.logical_types import implies
from dbt_odcs.model import Column, DataType, Kind
from dbt_odcs.model.types import NESTED
from dbt_odcs.odcs.types import parse_type

_EXACT_BITS = {32: 24, 64: 53}  # of a float's significand
_DEFAULT_FRACTION_DIGITS = 6


def compare_types(recorder: Recorder, old: Column, new: Column) -> bool:
    """Whether the type changed. The parts of a container are compared as columns of their own."""
    before, after = stored_type(old), stored_type(new)
    at = new.where("physicalType" if new.physical_type else "logicalType")
    if _outer(before) == _outer(after) or _gained_or_lost_its_shape(old, new):
        if _is_unknown(old) and _is_unknown(new) and _squeezed(old.physical_type) != _squeezed(new.physical_type):
            recorder.add(rulebook.UNRECOGNIZED_CHANGE, at, "physicalType", old.physical_type, new.physical_type)
        if _only_logical_type_says_it(old) and not (new.logical_type or new.children):
            recorder.add(rulebook.CONSTRAINT_LOOSENED, at, "logicalType", old.logical_type, None)
        if not (old.logical_type or old.children or implies(new.type, new.logical_type)):
            recorder.add(rulebook.CONSTRAINT_TIGHTENED, at, "logicalType", None, new.logical_type)
        if not (old.logical_type and new.logical_type) or old.logical_type == new.logical_type:
            return False
        # Where the type does not imply it, the logical type is all that says what the values are.
        is_promise = any(not implies(each.type, each.logical_type) for each in (old, new))
        rule = rulebook.TYPE_CHANGED if is_promise else rulebook.METADATA_CHANGED
        recorder.add(rule, new.where("logicalType"), "logicalType", old.logical_type, new.logical_type)
        return is_promise
    rule = rulebook.TYPE_CHANGED
    if isinstance(before, DataType) and isinstance(after, DataType):
        if _holds(after, before):
            rule = rulebook.TYPE_WIDENED
        elif _holds(before, after):
            rule = rulebook.TYPE_NARROWED
    recorder.add(rule, at, "", _written(old, new), _written(new, old))
    return True


def _written(column: Column, other: Column) -> str:
    written = column.options.data_type or column.physical_type
    return str(written if written and written != other.physical_type else column.type)


def _is_unknown(column: Column) -> bool:
    """Whether the physical type is unknown. Such a type is read as the logical one, which would hide a change to it."""
    return bool(column.physical_type) and parse_type(column.physical_type or "") is None


def _squeezed(text: str | None) -> str:
    return "".join((text or "").lower().split())


def _only_logical_type_says_it(column: Column) -> bool:
    """Whether only the logical type describes the values, as for a date stored as text, or a field inside JSON."""
    if column.logical_type == "string":
        return len(column.path) > 1 and column.guessed
    return not implies(column.type, column.logical_type)


def stored_type(column: Column) -> DataType | str:
    own = column.options.data_type
    return (parse_type(own) or _squeezed(own)) if own else column.type


def _outer(type_: DataType | str) -> DataType | str:
    return replace(type_, element=None, key=None, fields=()) if isinstance(type_, DataType) else type_


def _gained_or_lost_its_shape(old: Column, new: Column) -> bool:
    """An object without properties is read as JSON, so its first property would look like a change of type."""
    kinds = {old.type.kind, new.type.kind}
    same_words = (old.physical_type, old.logical_type) == (new.physical_type, new.logical_type)
    return same_words and len(kinds) == 2 and Kind.JSON in kinds and kinds <= NESTED


def _holds(wide: DataType, narrow: DataType) -> bool:
    if values := narrow.whole_range:
        if room := wide.whole_range:
            return room[0] <= values[0] and values[1] <= room[1]
        if wide.kind is Kind.FLOAT:
            return values[1].bit_length() <= _EXACT_BITS.get(wide.bits or 64, 0)
        return wide.kind is Kind.DECIMAL and _whole_digits(wide) >= len(str(values[1]))
    if (wide.kind, wide.zoned) != (narrow.kind, narrow.zoned):
        return False
    if wide.kind is Kind.DECIMAL:
        fraction_fits = (wide.scale or 0) >= (narrow.scale or 0)
        return wide.precision is None or (fraction_fits and _whole_digits(wide) >= _whole_digits(narrow))
    if wide.kind is Kind.FLOAT:
        return (wide.bits or 64) >= (narrow.bits or 64)
    if wide.kind in (Kind.TIME, Kind.TIMESTAMP):
        return _fraction_digits(wide) >= _fraction_digits(narrow)
    if wide.kind in (Kind.STRING, Kind.BINARY):
        long_enough = wide.length is None or (narrow.length is not None and wide.length >= narrow.length)
        return long_enough and (narrow.padded or not wide.padded)
    return False


def _whole_digits(type_: DataType) -> float:
    return float("inf") if type_.precision is None else type_.precision - (type_.scale or 0)


def _fraction_digits(type_: DataType) -> int:
    return _DEFAULT_FRACTION_DIGITS if type_.precision is None else type_.precision
