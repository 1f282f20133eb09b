"""Parses a `physicalType`, and fills in what it leaves open from the rest of the property."""

import re
from dataclasses import replace

from dbt_odcs.model import Column, DataType, Kind
from dbt_odcs.model.checks import ITEMS, KEYS, VALUES
from dbt_odcs.model.formats import INTEGER_FORMATS
from dbt_odcs.odcs.document import MAX_DEPTH
from dbt_odcs.odcs.type_names import BY_SERVER, DOUBLE, JSON, REAL, SCALARS, STRING, decimal, integer

_CONTAINERS = {
    **dict.fromkeys(("array", "list", "set", "vector"), Kind.ARRAY),
    **dict.fromkeys(("struct", "row", "record", "object", "tuple"), Kind.STRUCT),
    "map": Kind.MAP,
}
_LOGICAL = {
    "string": STRING,
    "integer": integer(64),
    "number": DOUBLE,
    "vector": DataType(Kind.ARRAY, element=REAL),
    "object": DataType(Kind.STRUCT),
    **{kind.value: DataType(kind) for kind in (Kind.BOOLEAN, Kind.DATE, Kind.TIME, Kind.TIMESTAMP)},
    **{kind.value: DataType(kind) for kind in (Kind.ARRAY, Kind.MAP)},
}
LOGICAL_TYPES = tuple(_LOGICAL)
_VECTOR_ELEMENTS = {"float64": DOUBLE, "int8": integer(8), "uint8": integer(8, True), "binary": integer(8, True)}
_LONGEST_TYPE = 100_000

_ARRAY_SUFFIX = re.compile(r"\[ ?([0-9]{0,10}) ?\]$| array$", re.IGNORECASE)
_WRAPPED = re.compile(r"(\w+) ?[(<](.*)[)>]")
_SIZES = re.compile(r"\( ?(max|\*|[0-9]{1,10})(?: (?:char|byte))? ?(?:, ?(-?[0-9]{1,4}) ?)?\)")
_FIELD = re.compile(r"""(?:"((?:[^"]|"")+)"|`([^`]+)`|([^\s:]+))(?: ?: ?| )(.+)""")
_TOKEN = re.compile(r""""[^"]*"|`[^`]*`|'[^']*'|[(<>),]""")


def parse_type(text: str, server: str | None = None) -> DataType | None:
    """None for an unknown type. A bare container, such as `ARRAY`, has no element until `complete` gives it one."""
    return _parse(" ".join(text.split()), server, 0) if len(text) <= _LONGEST_TYPE else None


def from_logical(name: str, format_: str | None, zoned: bool, element_type: str | None) -> DataType:
    type_ = _LOGICAL[name]
    if name == "integer" and format_ in INTEGER_FORMATS:
        return integer(int(format_[1:]), format_[0] == "u")
    if name == "number" and format_ == "f32":
        return REAL
    if name == "vector":
        return replace(type_, element=_VECTOR_ELEMENTS.get(element_type or "", REAL))
    return replace(type_, zoned=True) if zoned and name in ("timestamp", "time") else type_


def complete(type_: DataType, children: tuple[Column, ...]) -> DataType:
    """Gives a bare container the types of its nested properties. One that has none is JSON."""
    by_step = {child.physical_name: child.type for child in children}
    as_json = replace(JSON, written=type_.written, server=type_.server)
    if type_.kind is Kind.STRUCT:
        fields = type_.fields or tuple(pair for pair in by_step.items() if pair[0] not in (ITEMS, KEYS, VALUES))
        done = tuple((name, _inner(inner, by_step.get(name))) for name, inner in fields)
        return replace(type_, fields=done) if done else as_json
    if type_.kind is Kind.ARRAY and (type_.element or ITEMS in by_step):
        return replace(type_, element=_inner(type_.element, by_step.get(ITEMS)))
    if type_.kind is Kind.MAP and (type_.element or VALUES in by_step):
        key = type_.key or by_step.get(KEYS, STRING)
        return replace(type_, key=complete(key, ()), element=_inner(type_.element, by_step.get(VALUES)))
    return as_json if type_.kind in (Kind.ARRAY, Kind.MAP) else type_


def inner_types(type_: DataType) -> dict[str, DataType]:
    """What a container's own type says about its parts, by their steps in lower case."""
    if type_.kind is Kind.STRUCT:
        return {name.lower(): inner for name, inner in type_.fields}
    parts = {KEYS: type_.key, VALUES: type_.element} if type_.kind is Kind.MAP else {ITEMS: type_.element}
    return {step: inner for step, inner in parts.items() if inner}


def _inner(declared: DataType | None, of_property: DataType | None) -> DataType:
    return of_property or complete(declared or JSON, ())


def _parse(text: str, server: str | None, depth: int) -> DataType | None:
    text = re.sub(r"(?i) (not )?null$", "", text.strip())
    if depth > MAX_DEPTH:
        return None
    if suffix := _ARRAY_SUFFIX.search(text):
        element = _parse(text[: suffix.start()], server, depth + 1)
        size = int(suffix[1]) if suffix[1] else None
        if element and size and element.kind is Kind.STRING and element.length is None and server != "duckdb":
            return replace(element, length=size)  # `varchar[255]` is a length, as people mean it
        return DataType(Kind.ARRAY, element=element, length=size or None, spelled="[]") if element else None
    wrapped = _WRAPPED.fullmatch(text)
    head = (wrapped[1] if wrapped else text).lower()
    if wrapped and head in ("nullable", "lowcardinality", "optional"):
        return _parse(wrapped[2], server, depth + 1)
    if head in _CONTAINERS and (wrapped or head not in BY_SERVER.get(server or "", {})):
        return _container(head, _split(wrapped[2]) if wrapped else [], server, depth + 1)
    return _scalar(text.lower(), server)


def _container(head: str, parts: list[str], server: str | None, depth: int) -> DataType | None:
    kind = _CONTAINERS[head]
    if head == "vector":
        size = next((int(part) for part in parts if re.fullmatch("[0-9]{1,9}", part)), None)
        element = next(filter(None, (_scalar(part.lower(), "duckdb") for part in parts)), REAL)
        return DataType(kind, element=element, length=size or None)
    if not parts:
        return DataType(kind, written=head, server=server)
    names = []
    if kind is Kind.STRUCT:
        fields = [match for part in parts if (match := _FIELD.fullmatch(part))]
        if len(fields) != len(parts):
            return None
        names = [(match[1] or "").replace('""', '"') or match[2] or match[3] for match in fields]
        parts = [match[4] for match in fields]
    types = [type_ for part in parts if (type_ := _parse(part, server, depth))]
    if len(types) != len(parts):
        return None
    if kind is Kind.STRUCT:
        is_distinct = len({name.lower() for name in names}) == len(names)
        return DataType(kind, fields=tuple(zip(names, types, strict=True))) if is_distinct else None
    if kind is Kind.MAP:
        return DataType(kind, key=types[0], element=types[1]) if len(types) == 2 else None
    return DataType(kind, element=types[0]) if len(types) == 1 else None


def _split(text: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "(<") - (token[0] in ")>")
        if token[0] == "," and depth == 0:
            parts.append(text[start : token.start()].strip())
            start = token.end()
    return [part for part in (*parts, text[start:].strip()) if part]


def _scalar(text: str, server: str | None) -> DataType | None:
    sizes = _SIZES.search(text)
    name = " ".join(_SIZES.sub(" ", text).split())
    unsigned = name.endswith(" unsigned")
    name = name.removesuffix(" unsigned")
    own_meaning = BY_SERVER.get(server or "", {}).get(name)
    type_ = own_meaning or SCALARS.get(name)
    if type_ is None:
        return None
    type_ = replace(type_, spelled="" if own_meaning else name, written=text, server=server)
    first = int(sizes[1]) if sizes and sizes[1].isdigit() else None
    second = int(sizes[2]) if sizes and sizes[2] else None
    if type_.kind is Kind.INTEGER:
        return replace(type_, unsigned=True) if unsigned else type_
    if type_.kind is Kind.DECIMAL and (first or second is not None):
        scale = second or 0
        return decimal(max((first or 38) - min(scale, 0), scale), max(scale, 0))
    if type_.kind is Kind.FLOAT and first:
        return REAL if first <= 24 and second is None and server != "oracle" else DOUBLE
    if type_.kind in (Kind.STRING, Kind.BINARY):
        # Contracts often write a bare `char` to mean text. A length of one would cut values off.
        return replace(type_, length=first or None, padded=type_.padded and bool(first))
    if type_.kind in (Kind.TIME, Kind.TIMESTAMP) and first is not None:
        return replace(type_, precision=None if first == 6 else min(first, 9))
    return STRING if name == "bit" and (first or 1) > 1 else type_
