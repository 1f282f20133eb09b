"""Schema Registry's compatibility modes, applied to the exported Avro schemas."""

import json
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostic, Severity
from dbt_odcs.exports.avro import field_names, schema
from dbt_odcs.exports.job import ExportedObject
from dbt_odcs.model import Contract

_DIRECTIONS = {"backward": ("backward",), "forward": ("forward",), "full": ("backward", "forward")}
_HINTS = {
    "backward": "Under BACKWARD, add only optional fields, keep every enum value, and only widen types.",
    "forward": "Under FORWARD, remove only optional fields, add no enum value, and keep the types.",
}


class Fault(NamedTuple):
    element: str  # what a waiver names
    diagnostic: Diagnostic


def check_compatibility(mode: str, earlier: Sequence[Contract], new: Contract) -> list[Fault]:
    """Compares `new` with each of `earlier`: one version for the plain modes, all for the transitive ones."""
    if find_spec("avro") is None:
        hint = "Install dbt-odcs with its `avro` extra, or run `pip install avro`."
        raise CannotProceed.because(NOWHERE, "missing-extra", "Comparing Avro schemas needs the `avro` library", hint)
    found: list[Fault] = []
    for table in new.tables:
        subject = ExportedObject(new, table)
        for old in earlier:
            for before in (ExportedObject(old, each) for each in old.tables):
                if before.name == subject.name or (table.id and before.table.id == table.id):
                    for direction in _DIRECTIONS[mode.lower()]:
                        found += _compare(direction, before, subject)
    return found


def _compare(direction: str, old: ExportedObject, new: ExportedObject) -> Iterator[Fault]:
    import avro.schema

    reader, writer = (new, old) if direction == "backward" else (old, new)
    columns = list(new.table.columns)
    places = {name: column.at for name, column in zip(field_names(columns), columns, strict=True)}
    reading, writing = (avro.schema.parse(json.dumps(schema(side))) for side in (reader, writer))
    for path, fault in _faults(reading, writing, ()):
        element = ".".join((new.table.name, *path))
        message = (
            f"An Avro reader of {reader.contract.version} cannot read `{element}`"
            f" as written with {writer.contract.version}: {fault}"
        )
        at = places.get(path[0], new.table.at) if path else new.table.at
        yield Fault(element, Diagnostic(at, Severity.ERROR, f"avro-{direction}", message, _HINTS[direction]))


def _faults(reader: Any, writer: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Walks both schemas to name the field; the library judges each pair of plain types."""
    from avro.compatibility import ReaderWriterCompatibilityChecker, SchemaCompatibilityType

    if writer.type == "union" and reader.type != "union":
        yield path, "it may be null there"
    reader, writer = (side.schemas[1] if side.type == "union" else side for side in (reader, writer))
    if reader.type == writer.type in ("record", "enum") and reader.name != writer.name:
        yield path, f"its type is named {writer.name} there, not {reader.name}"
    elif reader.type == writer.type == "record":
        for field in reader.fields:
            if field.name in writer.fields_dict:
                yield from _faults(field.type, writer.fields_dict[field.name].type, (*path, field.name))
            elif not field.has_default:
                yield (*path, field.name), "it is required, and absent there"
    elif reader.type == writer.type == "array":
        yield from _faults(reader.items, writer.items, path)
    elif reader.type == writer.type == "map":
        yield from _faults(reader.values, writer.values, path)
    else:
        checker = ReaderWriterCompatibilityChecker()  # type: ignore[no-untyped-call]
        verdict = checker.get_compatibility(reader, writer).compatibility
        difference = f"it is {_describe(writer)} there, not {_describe(reader)}"
        if verdict is SchemaCompatibilityType.incompatible:
            yield path, difference
        elif _misreads(reader.props, writer.props):
            yield path, f"{difference}; a registry may accept that, but the values would be misread"


def _misreads(reader: Any, writer: Any) -> bool:
    """The library ignores logical types, so it passes 1.00 read as 0.100, and milliseconds as microseconds."""
    meanings = [(side.get("logicalType"), side.get("scale")) for side in (reader, writer)]
    is_text = {name for name, _ in meanings} <= {None, "uuid"}
    return (meanings[0] != meanings[1] and not is_text) or reader.get("precision", 0) < writer.get("precision", 0)


def _describe(type_: Any) -> str:
    if type_.type == "enum":
        return f"enum({', '.join(type_.symbols)})"
    name = type_.props.get("logicalType", type_.type)
    return f"decimal({type_.props['precision']},{type_.props['scale']})" if name == "decimal" else str(name)
