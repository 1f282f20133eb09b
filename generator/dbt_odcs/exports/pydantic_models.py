"""Pydantic 2 models for one row. A contract's text enters the code only through `repr`."""

import ast
import keyword
import re
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from dbt_odcs.clauses import kinds
from dbt_odcs.dialects.patterns import Flavour
from dbt_odcs.exports.demands import BOUNDS, LENGTHS, SIZES, Demand, is_required, tightest, with_type_range
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.json_schema import CLASSIFICATION, LIMITS
from dbt_odcs.exports.ledger import Inexpressible
from dbt_odcs.exports.names import Namespace, legal_names, pascal, snake
from dbt_odcs.exports.pydantic_helpers import HELPERS, IMPORTS, MODEL_ATTRIBUTES
from dbt_odcs.exports.values import (
    bound,
    classification,
    fields,
    known,
    members,
    part,
    regex,
    require_kind,
    shape,
    zone,
)
from dbt_odcs.model import Column, Kind, Settings
from dbt_odcs.model.checks import ITEMS, KEYS, VALUES
from dbt_odcs.model.privacy import is_sensitive
from dbt_odcs.model.types import NUMERIC

_PYTHON = Flavour(
    end="\\Z",
    code_point="\\u{:04x}",
    wide_code_point="\\U{:08x}",
    lookaround=True,
    backreferences=True,
    categories=False,
    max_repeat=10**9,
)
_TYPES = {
    Kind.STRING: "StrictStr",
    Kind.UUID: "UUID",
    Kind.BINARY: "bytes",
    Kind.BOOLEAN: "StrictBool",
    Kind.INTEGER: "StrictInt",
    Kind.DECIMAL: "Decimal",
    Kind.FLOAT: "StrictFloat",
    Kind.DATE: "date",
    Kind.TIME: "time",
    Kind.TIMESTAMP: "datetime",
    Kind.INTERVAL: "timedelta",
}
# JSON writes every key as text, which the strict types refuse.
_KEY_TYPES = {"StrictInt": "int", "StrictFloat": "float", "StrictBool": "bool"}
_JSON_TYPES = {"object": "dict[str, Any]", "map": "dict[str, Any]", "array": "list[Any]"}
_BOUND_ARGUMENTS = {">=": "ge", ">": "gt", "<=": "le", "<": "lt"}
_HAS_LENGTH = {"characters": Kind.STRING, "items": Kind.ARRAY, "properties": Kind.MAP}
_IMPORTED = [name for names in IMPORTS.values() for name in names]
# Inside a class, a field hides a module's name from the annotations of the fields after it.
_TAKEN = frozenset({*_IMPORTED, *keyword.kwlist, *_KEY_TYPES.values(), "bytes", "dict", "list", "str", "Config"}) - {
    "search"
}


def export(job: Job, subject: ExportedObject) -> dict[str, str]:
    path = f"{subject.stem}.py"
    writer = _Writer(subject, job.settings)
    extra = "allow" if subject.table.allows_extra_columns else "forbid"
    writer.model(pascal(subject.name), list(subject.table.columns), subject.description, extra=extra)
    blocks, used = writer.classes, _names_in("\n".join(writer.classes))
    for name, helper in HELPERS.items():
        if name in used:
            blocks.insert(0, helper.strip())
            used |= _names_in(helper)
    imports = [
        "\n" * (module == "pydantic") + f"from {module} import {', '.join(needed)}"
        for module, names in IMPORTS.items()
        if (needed := [name for name in names if name in used])
    ]
    head = f"# {job.header(path, subject.contract)}\n\n" + "\n".join(imports).lstrip()
    return {path: "\n\n\n".join([head, *blocks]) + "\n"}


def _names_in(code: str) -> set[str]:
    nodes = ast.walk(ast.parse(code))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def _is_legal(name: str) -> bool:
    return bool(re.fullmatch("[a-z][A-Za-z0-9_]*", name)) and name not in _TAKEN | MODEL_ATTRIBUTES


def _attribute_names(columns: list[Column]) -> list[str]:
    written = [column.physical_name for column in columns]
    return legal_names(written, _is_legal, lambda name: snake(name) + "_" * (not _is_legal(snake(name))))


class _Writer:
    def __init__(self, subject: ExportedObject, settings: Settings) -> None:
        self.ledger, self.settings = subject.ledger, settings
        self.classes: list[str] = []
        self.class_names = Namespace([*_TAKEN, "ValueError"], separator="")

    def model(self, name: str, columns: list[Column], description: str, extra: str) -> str:
        name = self.class_names.claim(name)
        lines = [f"{description!r}", ""] if description else []
        hiding = ", hide_input_in_errors=True" * any(is_sensitive(column, self.settings) for column in columns)
        lines += [f"model_config = ConfigDict(extra={extra!r}, protected_namespaces=(){hiding})", ""]
        for column, attribute in zip(columns, _attribute_names(columns), strict=True):
            annotation, required = self._annotation(column, name + pascal(attribute))
            arguments = [] if required else ["default=None"]
            arguments += [f"alias={column.physical_name!r}"] * (attribute != column.physical_name)
            arguments += [f"description={column.description!r}"] * bool(column.description)
            arguments += ["repr=False"] * is_sensitive(column, self.settings)
            if label := classification(column):
                arguments.append(f"json_schema_extra={ {CLASSIFICATION: label}!r}")
            value = "None" if arguments == ["default=None"] else f"Field({', '.join(arguments)})"
            lines.append(f"{attribute}: {annotation}" + (f" = {value}" if arguments else ""))
        self.classes.append("\n".join([f"class {name}(BaseModel):", *(f"    {line}".rstrip() for line in lines)]))
        return name

    def _annotation(self, column: Column, name: str, *, is_key: bool = False) -> tuple[str, bool]:
        """The annotation, and whether the value is required."""
        found = with_type_range(self.ledger, column)
        required = is_key or is_required(found)
        type_ = self._type(column, name)
        type_ = _KEY_TYPES.get(type_, type_) if is_key else type_
        arguments: dict[str, str] = {}
        validators = ["_whole"] if type_ == "StrictInt" else []
        for demand in found:
            with self.ledger.attempt(demand.label):
                if argument := _field_argument(column, demand, found):
                    arguments.update([argument])
                elif demand.kind is kinds.ENUM and type_ == "StrictStr" and _is_only_list(demand, found):
                    type_ = f"Literal[{', '.join(map(repr, members(column, demand.value)))}]"
                elif demand.kind is not kinds.REQUIRED:
                    validators.append(_validator(column, demand, type_))
        if type_ == "Any" and required:
            validators.append("_must(lambda value: value is not None, 'must not be null')")
        listed = ", ".join(f"{key}={value}" for key, value in arguments.items())
        if extras := [f"Field({listed})"] * bool(listed) + validators:
            type_ = f"Annotated[{type_}, {', '.join(extras)}]"
        return type_ if required or type_ == "Any" else f"{type_} | None", required

    def _type(self, column: Column, name: str) -> str:
        kind = shape(column)
        if kind is Kind.STRUCT:
            return self.model(name, fields(column), "", extra="allow")
        if kind is Kind.ARRAY:
            return f"list[{self._annotation(part(column, ITEMS), f'{name}Item')[0]}]"
        if kind is Kind.MAP:
            key, _ = self._annotation(part(column, KEYS), f"{name}Key", is_key=True)
            return f"dict[{key}, {self._annotation(part(column, VALUES), f'{name}Value')[0]}]"
        return _TYPES.get(kind) or _JSON_TYPES.get(column.logical_type or "", "Any")


def _is_only_list(demand: Demand, found: list[Demand]) -> bool:
    """Whether a Literal can stand for the type: Pydantic takes no length on one."""
    has_length = any(other.kind in LENGTHS for other in found)
    return bool(demand.value) and not demand.negated and not has_length


def _field_argument(column: Column, demand: Demand, found: list[Demand]) -> tuple[str, str] | None:
    """Pydantic's own constraint, where it means exactly the same."""
    kind = shape(column)
    if not isinstance(known(demand.value), Decimal):
        return None
    if demand.kind in BOUNDS and kind in NUMERIC:
        limit = tightest(found, demand.kind)
        if kind is not Kind.INTEGER or limit == limit.to_integral_value():
            return _BOUND_ARGUMENTS[demand.kind.sign], _code(limit, column)
    sign = demand.kind.sign
    if demand.kind in SIZES and sign != "=" and _HAS_LENGTH[demand.kind.measures] is kind:
        return "min_length" if sign == ">=" else "max_length", str(int(tightest(found, demand.kind)))
    return None


def _validator(column: Column, demand: Demand, type_: str) -> str:
    kind, value = demand.kind, known(demand.value)
    if kind is kinds.UNIQUE:
        raise Inexpressible(LIMITS)
    if kind in (kinds.PATTERN, kinds.FORMAT):
        require_kind(column, Kind.STRING, Kind.UUID, Kind.INTEGER, Kind.DATE)
        try:
            pattern = re.compile(regex(demand, _PYTHON)).pattern
        except re.error as cause:
            raise Inexpressible(f"Python cannot run it: {cause.msg}") from None
        return f"_matches({pattern!r}, {f'must have the {kind.keyword} {value}'!r})"
    compared = "value"
    if column.type.kind in (Kind.TIMESTAMP, Kind.TIME):
        compared = f"_in_zone(value, {_zone(column)})" if type_ == "datetime" else "value.replace(tzinfo=None)"
    if kind is kinds.ENUM:
        listed = ", ".join(_code(member, column) for member in members(column, value))
        test = f"{compared} {'not in' if demand.negated else 'in'} [{listed}]"
        message = f"must {'not ' * demand.negated}be one of {', '.join(value)}"
    elif kind in BOUNDS:
        sign = kind.sign
        test, message = f"{compared} {sign} {_code(bound(column, value), column)}", f"must be {sign} {value}"
    elif kind is kinds.MULTIPLE_OF:
        require_kind(column, *NUMERIC)
        test, message = f"Fraction(str(value)) % Fraction({str(value)!r}) == 0", f"must be a multiple of {value}"
    elif kind in (*SIZES, kinds.UNIQUE_ITEMS):
        test, message = _size_test(column, demand, type_)
    else:
        raise Inexpressible
    return f"_must(lambda value: {test}, {message!r})"


def _size_test(column: Column, demand: Demand, type_: str) -> tuple[str, str]:
    sign, unit = demand.kind.sign.rjust(2, "="), demand.kind.measures
    if unit == "characters":
        require_kind(column, Kind.UUID, Kind.INTEGER, Kind.DATE)
    elif not type_.startswith("list[" if unit == "items" else "dict["):
        require_kind(column, Kind.ARRAY if unit == "items" else Kind.STRUCT)
    if demand.kind is kinds.UNIQUE_ITEMS:
        return "_distinct(value)", "must not repeat an item"
    size = {"characters": "len(str(value))", "items": "len(value)", "properties": "_count(value)"}[unit]
    return f"{size} {sign} {int(demand.value)}", f"must have {sign} {demand.value} {unit}"


def _zone(column: Column) -> str:
    name = str(zone(column))
    return "timezone.utc" if name == "UTC" else f"ZoneInfo({name!r})"


def _code(value: Any, column: Column) -> str:
    if isinstance(value, Decimal):
        if value == value.to_integral_value() and value.adjusted() < 100:
            return str(int(value))
        is_float = column.type.kind is Kind.FLOAT and abs(value.adjusted()) < 300
        return repr(float(value)) if is_float else f"Decimal({str(value)!r})"
    if isinstance(value, datetime | date | time):
        return f"{type(value).__name__}.fromisoformat({value.isoformat()!r})"
    return f"UUID({str(value)!r})" if isinstance(value, UUID) else repr(value)
