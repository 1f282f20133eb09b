"""Reads the promises that a property makes about each of its values."""

from datetime import time
from decimal import Decimal

from dbt_odcs.clauses import kinds
from dbt_odcs.model import Attribute, Check, ClauseKind, DataType, Kind, Skipped, has_variable
from dbt_odcs.model.formats import INTEGER_FORMATS, STRING_FORMATS
from dbt_odcs.model.kinds import Takes
from dbt_odcs.model.types import TEMPORAL
from dbt_odcs.odcs.document import Map, to_data
from dbt_odcs.odcs.durations import parse_moment
from dbt_odcs.odcs.elements import read_attributes
from dbt_odcs.odcs.fields import Fields, parse_flag, parse_limit

_KEYWORDS = [kind for takes in Takes for kind in kinds.KINDS.values() if kind.takes is takes]
_EXCLUSIVE = {kinds.MINIMUM: kinds.EXCLUSIVE_MINIMUM, kinds.MAXIMUM: kinds.EXCLUSIVE_MAXIMUM}
_FORMAT_SYNONYMS = {"url": "uri", "guid": "uuid", "e-mail": "email"}
_DESCRIPTIVE_FORMATS = ("password", "binary", "f32", "f64")


def string_format(name: str) -> str | None:
    name = _FORMAT_SYNONYMS.get(name.lower(), name.lower())
    return name if name in STRING_FORMATS else None


def read_checks(
    fields: Fields, options: Fields, type_: DataType, logical_type: str | None
) -> tuple[list[Check], list[Skipped], dict[str, Attribute]]:
    """The checks, the keywords that cannot be checked, and those that only describe."""
    reader = _CheckReader(options, type_)
    for kind in (kinds.REQUIRED, kinds.UNIQUE):
        if fields.flag(kind.keyword):
            reader.checks.append(Check(kind, True, fields.where(kind.keyword)))
    if type_.kind is Kind.STRING and type_.length:
        length = Decimal(type_.length)
        reader.checks.append(Check(kinds.MAX_LENGTH, length, fields.where("physicalType"), "physicalType"))
    if type_.kind is Kind.ARRAY and type_.length and options.node.get("dimensions") is None:
        length = Decimal(type_.length)
        reader.checks.append(Check(kinds.DIMENSIONS, length, fields.where("physicalType"), "physicalType"))
    if options.node:
        reader.read_options(logical_type)
    if fields.node.get("enum") is not None:
        reader.read_enum(fields)
    return reader.checks, reader.skipped, reader.described


class _CheckReader:
    def __init__(self, options: Fields, type_: DataType) -> None:
        self.options = options
        self.type = type_
        self.checks: list[Check] = []
        self.skipped: list[Skipped] = []
        self.described: dict[str, Attribute] = {}

    def read_options(self, logical_type: str | None) -> None:
        options = self.options
        for kind in _KEYWORDS:
            if options.node.get(kind.keyword) is None:
                continue
            if kind.takes is Takes.BOUND:
                self._read_bound(kind)
            elif (value := self._read_value(kind)) is not None:
                self._add(kind, value)
        if options.flag("normalized"):
            self._skip("normalized", "the standard gives no tolerance for a vector's length; use a SQL rule")
        if options.flag("timezone") and self.type.kind in TEMPORAL and not self.type.zoned:
            self._skip("timezone", "the column's type has no zone, and the type wins")
        if name := options.text("format"):
            self._read_format(name, logical_type)

    def read_enum(self, fields: Fields) -> None:
        values, items = [], fields.items("enum")
        if any(isinstance(item, Map) for item, _ in items):
            self.described["enum"] = Attribute(to_data(fields.node["enum"]), fields.where("enum"))
        for item, at in items:
            if isinstance(item, Map):
                read_attributes(Fields(item, fields.diagnostics), "enum")
                item = item.get("value", item)
            if isinstance(item, str):
                values.append(str(item))
            elif item is not None:
                hint = "Write `- value: paid`."
                fields.diagnostics.error(at, "invalid-value", "An enum entry needs one plain `value`", hint)
        if not values:
            self.skipped.append(Skipped("enum", fields.where("enum"), "it lists no values"))
        elif self.type.kind not in kinds.ENUM.types:
            self.skipped.append(Skipped("enum", fields.where("enum"), "it applies to single values; put it on `items`"))
        else:
            self.checks.append(Check(kinds.ENUM, tuple(dict.fromkeys(values)), fields.where("enum")))

    def _read_value(self, kind: ClauseKind) -> object:
        options, keyword = self.options, kind.keyword
        if kind.takes is Takes.FLAG:
            return options.flag(keyword) or None
        if kind.takes is Takes.TEXT:
            return options.verbatim(keyword) or None
        if kind.takes is Takes.SIZE and not has_variable(options.node[keyword]):
            size = options.count(keyword)
            return None if size is None else Decimal(size)
        limit = options.limit(keyword)
        if isinstance(limit, Decimal) and limit <= 0:
            options.wrong(keyword, "a number above 0")
            return None
        return limit

    def _add(self, kind: ClauseKind, value: object, keyword: str = "", types: frozenset[Kind] | None = None) -> None:
        if self.type.kind in (types or kind.types):
            self.checks.append(Check(kind, value, self.options.where(keyword or kind.keyword)))
        else:
            self._skip(keyword or kind.keyword, f"it does not apply to a column of type {self.type.kind.value}")

    def _skip(self, keyword: str, reason: str) -> None:
        self.skipped.append(Skipped(keyword, self.options.where(keyword), reason))
        self.described[keyword] = Attribute(to_data(self.options.node[keyword]), self.options.where(keyword))

    def _read_bound(self, kind: ClauseKind) -> None:
        keyword = kind.keyword
        text = self.options.text(keyword)
        # In ODCS 3.0 the exclusive keywords are flags on `minimum` and `maximum`.
        if text is None or (kind not in _EXCLUSIVE and parse_flag(text) is not None):
            return
        if kind in _EXCLUSIVE and parse_flag(self.options.text(_EXCLUSIVE[kind].keyword) or ""):
            kind = _EXCLUSIVE[kind]
        moment = parse_moment(text)
        if has_variable(text):
            self._add(kind, text, keyword)
        elif moment is not None:
            types = {Kind.TIME} if isinstance(moment, time) else {Kind.DATE, Kind.TIMESTAMP}
            self._add(kind, moment.isoformat(), keyword, frozenset({*types, Kind.JSON, Kind.STRING}))
        elif (number := parse_limit(text)) is not None:
            self._add(kind, number, keyword, kinds.NUMBER_TYPES)
        else:
            self.options.wrong(keyword, "a number, or a date or time as in `2024-01-31T09:00:00Z`")

    def _read_format(self, name: str, logical_type: str | None) -> None:
        at = self.options.where("format")
        if name.lower() in INTEGER_FORMATS and self.type.kind in kinds.NUMBER_TYPES:
            lowest, highest = INTEGER_FORMATS[name.lower()]
            self.checks.append(Check(kinds.MINIMUM, Decimal(lowest), at, "format"))
            self.checks.append(Check(kinds.MAXIMUM, Decimal(highest), at, "format"))
        elif known := string_format(name):
            self._add(kinds.FORMAT, known)
        elif name.lower() in _DESCRIPTIVE_FORMATS or self.type.kind in TEMPORAL:
            self.described["format"] = Attribute(name, at)
        elif logical_type in ("date", "time", "timestamp"):
            self._skip("format", "a date format on a text column is not checked; use `pattern`")
        else:
            self._skip("format", f"the format `{name}` is not one of {', '.join(STRING_FORMATS)}; use `pattern`")
