"""Google's ZetaSQL evaluator, and its types and values as BigQuery's API gives them."""

import base64
import os
import re
import sys
from datetime import date, datetime, timedelta
from decimal import Context, Decimal
from pathlib import Path

import wasmtime

_compile = wasmtime.Module.from_file


def _compiled_once(engine, path):
    """Compiling takes most of a minute."""
    kept = Path(sys.prefix, "zetasql.cwasm")
    if not kept.exists():
        draft = kept.with_suffix(f".{os.getpid()}")
        draft.write_bytes(_compile(engine, path).serialize())
        draft.replace(kept)
    return wasmtime.Module.deserialize_file(engine, str(kept))


wasmtime.Module.from_file = _compiled_once

from zetasql.core import ZetaSqlLocalService  # noqa: E402
from zetasql.core.local_service import local_service_pb2 as messages  # noqa: E402
from zetasql.types import LanguageFeature, LanguageOptions, ProductMode, TypeKind  # noqa: E402

_EVALUATOR = ZetaSqlLocalService.get_instance().wasm_client
_LANGUAGE = LanguageOptions.maximum_features()
_LANGUAGE.product_mode = ProductMode.PRODUCT_EXTERNAL
_LANGUAGE = _LANGUAGE.to_proto()
_LANGUAGE.enabled_language_features.remove(LanguageFeature.FEATURE_PARAMETERIZED_TYPES)  # BigQuery's casts take none
_API_NAMES = {"INT64": "INTEGER", "FLOAT64": "FLOAT", "BOOL": "BOOLEAN", "STRUCT": "RECORD"}


def evaluate(sql, tables):
    """Columns, as pairs of a name and a type, and rows. `tables` holds the same by name."""
    request = messages.EvaluateQueryRequest(sql=sql)
    request.options.language_options.CopyFrom(_LANGUAGE)
    request.options.default_timezone = "UTC"
    request.options.error_message_mode = 0
    request.simple_catalog.name = "catalog"
    request.simple_catalog.builtin_function_options.language_options.CopyFrom(_LANGUAGE)
    for name, (columns, rows) in tables.items():
        table = request.simple_catalog.table.add(name=name)
        for column, type_ in columns:
            table.column.add(name=column).type.CopyFrom(type_)
        request.table_content[name].table_data.SetInParent()
        request.table_content[name].table_data.row.extend(rows)
    answer = _EVALUATOR.call_grpc_func("ZetaSqlLocalService_EvaluateQuery", request, messages.EvaluateQueryResponse)
    columns = [(column.name or f"f{index}_", column.type) for index, column in enumerate(answer.prepared.columns)]
    return columns, list(answer.content.table_data.row)


def kind_of(type_):
    return TypeKind(type_.type_kind).name.removeprefix("TYPE_").replace("DOUBLE", "FLOAT64")


def spell(type_):
    if kind_of(type_) == "ARRAY":
        return f"ARRAY<{spell(type_.array_type.element_type)}>"
    if kind_of(type_) != "STRUCT":
        return kind_of(type_)
    fields = [(each.field_name, spell(each.field_type)) for each in type_.struct_type.field]
    quoted = [f"{name if re.fullmatch('[a-z_0-9]+', name) else f'`{name}`'} {inner}" for name, inner in fields]
    return f"STRUCT<{', '.join(quoted)}>"


def field(name, type_):
    kind = kind_of(type_)
    if kind == "ARRAY":
        return {**field(name, type_.array_type.element_type), "mode": "REPEATED"}
    fields = [field(each.field_name, each.field_type) for each in type_.struct_type.field]
    return {"name": name, "mode": "NULLABLE", "type": _API_NAMES.get(kind, kind), "fields": fields}


def cell(value, type_):
    if kind_of(type_) == "ARRAY":
        return [{"v": cell(item, type_.array_type.element_type)} for item in value.array_value.element]
    if not (which := value.WhichOneof("value")):
        return None
    held = getattr(value, which)
    match kind_of(type_):
        case "STRUCT":
            pairs = zip(held.field, type_.struct_type.field, strict=True)
            return {"f": [{"v": cell(part, its.field_type)} for part, its in pairs]}
        case "NUMERIC" | "BIGNUMERIC" as kind:
            digits, exact = Decimal(int.from_bytes(held, "little", signed=True)), Context(prec=90)
            return format(digits.scaleb(-9 if kind == "NUMERIC" else -38, exact).normalize(exact), "f")
        case "DATE":
            return str(date(1970, 1, 1) + timedelta(held))
        case "TIMESTAMP":
            return str(held.seconds * 10**6 + held.nanos // 1000)
        case "DATETIME":
            bits = held.bit_field_datetime_seconds
            parts = bits >> 26, bits >> 22 & 15, bits >> 17 & 31, bits >> 12 & 31, bits >> 6 & 63, bits & 63
            return datetime(*parts, held.nanos // 1000).isoformat()
        case "BYTES":
            return base64.b64encode(held).decode()
        case "BOOL":
            return str(held).lower()
    return str(held)
