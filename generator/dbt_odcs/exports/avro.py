"""Avro schemas, one record an object."""

import re
from typing import Any

from dbt_odcs.clauses import kinds
from dbt_odcs.exports.demands import demands
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.ledger import Inexpressible
from dbt_odcs.exports.names import Namespace, legal_names, pascal, snake
from dbt_odcs.exports.text import json_text, present
from dbt_odcs.exports.values import classification, fields, known, part, shape
from dbt_odcs.model import Column, Kind
from dbt_odcs.model.checks import ITEMS, KEYS, VALUES

LIMITS = "Avro has only types, nullability and enums"
_NAME = re.compile("[A-Za-z_][A-Za-z0-9_]*")
_PLAIN: dict[Kind, Any] = {
    Kind.STRING: "string",
    Kind.JSON: "string",
    Kind.INTERVAL: "string",
    Kind.BINARY: "bytes",
    Kind.BOOLEAN: "boolean",
    Kind.UUID: {"type": "string", "logicalType": "uuid"},
    Kind.DATE: {"type": "int", "logicalType": "date"},
}


def export(job: Job, subject: ExportedObject) -> dict[str, str]:
    path = f"{subject.stem}.avsc"
    return {path: json_text({"$comment": job.header(path, subject.contract), **schema(subject)})}


def schema(subject: ExportedObject) -> dict[str, Any]:
    """Its full name has no version, so that one version's data can be read with another's schema."""
    record = _Writer(subject).record(list(subject.table.columns), pascal(subject.name), subject.description)
    return {"type": "record", "name": record["name"], "namespace": subject.name} | record


def field_names(columns: list[Column]) -> list[str]:
    return legal_names([column.physical_name for column in columns], _NAME.fullmatch, snake)


class _Writer:
    def __init__(self, subject: ExportedObject) -> None:
        self.ledger = subject.ledger
        self.type_names = Namespace(separator="")

    def record(self, columns: list[Column], name: str, doc: str) -> dict[str, Any]:
        name = self.type_names.claim(name)
        listed = []
        for column, field_name in zip(columns, field_names(columns), strict=True):
            if field_name != column.physical_name:
                label = self.ledger.keyword_label(column, "name")
                self.ledger.lose(label, f"it is not legal in Avro, so the field is `{field_name}`")
            type_ = self._type(column, name + pascal(field_name))
            default = {"default": None} if isinstance(type_, list) else {}
            remarks = present(doc=column.description, classification=classification(column))
            listed.append({"name": field_name, "type": type_, **default, **remarks})
        return {"type": "record", "name": name, **present(doc=doc), "fields": listed}

    def _type(self, column: Column, name: str) -> Any:
        narrowed, required = None, False
        for demand in demands(self.ledger, column):
            with self.ledger.attempt(demand.label):
                if demand.kind is kinds.REQUIRED:
                    required = True
                elif demand.kind is kinds.ENUM and not (demand.negated or narrowed):
                    narrowed = self._enum(column, name, demand.value)
                elif (demand.kind, demand.value, column.type.kind) == (kinds.FORMAT, "uuid", Kind.STRING):
                    narrowed = narrowed or _PLAIN[Kind.UUID]
                else:
                    raise Inexpressible(LIMITS)
        type_ = narrowed or self._value_type(column, name)
        return type_ if required else ["null", type_]

    def _enum(self, column: Column, name: str, values: tuple[str, ...]) -> dict[str, Any]:
        if column.type.kind is not Kind.STRING:
            raise Inexpressible("an Avro enum holds only text")
        if illegal := [value for value in known(values) if not _NAME.fullmatch(value)]:
            raise Inexpressible(f"`{illegal[0]}` is not a legal Avro symbol, so the field is a string")
        return {"type": "enum", "name": self.type_names.claim(name), "symbols": list(values)}

    def _value_type(self, column: Column, name: str) -> Any:
        kind = shape(column)
        if kind is Kind.STRUCT:
            return self.record(fields(column), name, "")
        if kind is Kind.ARRAY:
            return {"type": "array", "items": self._type(part(column, ITEMS), f"{name}Item")}
        if kind is Kind.MAP:
            if part(column, KEYS).type.kind is not Kind.STRING:
                self._approximate(column, "the keys of an Avro map are strings")
            return {"type": "map", "values": self._type(part(column, VALUES), f"{name}Value")}
        if kind in (Kind.JSON, Kind.INTERVAL):
            self._approximate(column, f"Avro has no {kind.value} type, so the field is a string")
        if kind in (Kind.TIME, Kind.TIMESTAMP):
            return self._time(column)
        return _PLAIN.get(kind) or self._number(column)

    def _number(self, column: Column) -> Any:
        type_ = column.type
        bits, precision, scale = type_.bits or 64, type_.precision, type_.scale or 0
        if type_.kind is Kind.FLOAT:
            return "float" if bits == 32 else "double"
        if type_.kind is Kind.INTEGER:
            if bits + type_.unsigned <= 64:
                return "int" if bits + type_.unsigned <= 32 else "long"
            precision = len(str(2**bits))
        elif precision is None:
            precision, scale = 38, 18
            self._approximate(column, "an Avro decimal needs a precision, so the field is decimal(38,18)")
        return {"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale}

    def _time(self, column: Column) -> dict[str, str]:
        type_ = column.type
        unit = "millis" if type_.precision is not None and type_.precision <= 3 else "micros"
        if (type_.precision or 0) > 6:
            self._approximate(column, "the field keeps microseconds")
        if type_.kind is Kind.TIMESTAMP:
            return {"type": "long", "logicalType": f"timestamp-{unit}"}
        if type_.zoned:
            self._approximate(column, "an Avro time of day has no zone")
        return {"type": "int" if unit == "millis" else "long", "logicalType": f"time-{unit}"}

    def _approximate(self, column: Column, how: str) -> None:
        self.ledger.lose(self.ledger.type_label(column), how)
