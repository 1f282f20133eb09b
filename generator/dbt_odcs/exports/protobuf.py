"""Protobuf 3, one package for each major version of an object."""

import json
import re
from collections.abc import Callable, Iterable

from dbt_odcs.clauses import kinds
from dbt_odcs.diagnostics import Location
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.ledger import Inexpressible
from dbt_odcs.exports.names import Namespace, pascal, snake, words
from dbt_odcs.exports.protobuf_numbers import Numbering, UnreadableLine, read_numberings
from dbt_odcs.exports.text import printable_lines
from dbt_odcs.exports.values import documentation, fields, known, part, shape
from dbt_odcs.model import Column, Kind
from dbt_odcs.model.checks import ITEMS, KEYS, VALUES

LIMITS = "Protobuf has only types and enums"
_PLAIN = {Kind.STRING: "string", Kind.UUID: "string", Kind.BINARY: "bytes", Kind.BOOLEAN: "bool"}
_WELL_KNOWN = {
    Kind.TIMESTAMP: ("Timestamp", "timestamp"),
    Kind.INTERVAL: ("Duration", "duration"),
    Kind.JSON: ("Value", "struct"),
}
_AS_TEXT = {Kind.DATE: "an ISO 8601 date", Kind.TIME: "an ISO 8601 time"}
_Scope = tuple[str, ...]


def export(job: Job, subject: ExportedObject) -> dict[str, str]:
    major = subject.contract.version.major
    version = f"v{major}" if major else "v1alpha"  # buf has no v0
    path = f"{subject.name}/{version}/{subject.name}.proto"
    writer = _Writer(job, subject, _previous_numbers(job, subject, path))
    message = writer.message((pascal(subject.name),), list(subject.table.columns))
    sections = [
        [f"// {job.header(path, subject.contract)}", "// Commit this file: it is the record of the field numbers."],
        ['syntax = "proto3";'],
        [f"package {subject.name}.{version};"],
        [f'import "google/protobuf/{name}.proto";' for name in sorted(writer.imports)],
        [*_comment(subject.description), *message],
    ]
    return {path: "\n".join(_spaced(sections)) + "\n"}


def _previous_numbers(job: Job, subject: ExportedObject, path: str) -> dict[_Scope, Numbering]:
    """A new major starts from the numbers of the one before it."""
    majors = {
        0 if match[2] else int(match[1]): other
        for other in job.previous
        if (match := re.fullmatch(rf"{subject.name}/v([0-9]+)(alpha)?/{subject.name}\.proto", other))
    }
    nearest = max((major for major in majors if major <= subject.contract.version.major), default=None)
    if nearest is None:
        return {}
    try:
        return read_numberings(job.previous[majors[nearest]])
    except UnreadableLine as line:
        message = f"The field numbers for {path} cannot be read from this line"
        hint = "Restore the committed file, or finish the merge, so that no number is used twice."
        at = Location(f"{job.folder}/{majors[nearest]}", line.args[0])
        job.diagnostics.error(at, "unreadable-export", message, hint)
        return {}


def _comment(text: str) -> list[str]:
    # buf treats `buf:lint:ignore` in a comment as a directive.
    return [f"// {line}".rstrip().replace("buf:lint", "buf: lint") for line in printable_lines(text)]


def _spaced(sections: Iterable[list[str]]) -> list[str]:
    return [line for section in sections if section for line in ("", *section)][1:]


def _block(opening: str, numbering: Numbering, *sections: list[str]) -> list[str]:
    reserved = (sorted(numbering.reserved_numbers), sorted(numbering.reserved_names))
    statements = [f"reserved {', '.join(map(json.dumps, each))};" for each in reserved if each]
    return [f"{opening} {{", *(f"  {line}".rstrip() for line in _spaced([statements, *sections])), "}"]


def _squeezed(name: str) -> str:
    """Protobuf refuses two names that differ only by underscores."""
    return name.replace("_", "").lower()


class _Writer:
    def __init__(self, job: Job, subject: ExportedObject, previous: dict[_Scope, Numbering]) -> None:
        self.diagnostics, self.table, self.ledger = job.diagnostics, subject.table, subject.ledger
        self.previous, self.enums = previous, dict(previous)
        self.imports: set[str] = set()

    def message(self, scope: _Scope, columns: list[Column], names: list[str] | None = None) -> list[str]:
        keys = names or [column.physical_name for column in columns]
        numbering = self._number(scope, keys, snake)
        nested: list[list[str]] = []
        lines = []
        json_names = {name[0] + pascal(name)[1:]: name for name, _ in numbering.entries.values()}
        maps = (key for column, key in zip(columns, keys, strict=True) if shape(column) is Kind.MAP)
        type_names = Namespace((f"{pascal(numbering.entries[key][0])}Entry" for key in maps), separator="")
        for column, key in zip(columns, keys, strict=True):
            name, number = numbering.entries[key]
            # The contract's name stands in the file, since the next export finds the field's number by it.
            is_json_name = key.isprintable() and key[0] != "[" and json_names.get(key, name) == name
            options = [f"json_name = {json.dumps(key, ensure_ascii=False)}"] * (name != key and is_json_name)
            remark = f" // {json.dumps(key)}" * (name != key and not is_json_name)
            options += ["deprecated = true"] * column.deprecated
            type_ = self._field_type(column, (*scope, type_names.claim(pascal(name))), nested)
            lines += _comment(documentation(column))
            listed = f" [{options[0]}]" if options else ""
            listed = f" [\n  {options[0]},\n  {options[1]}\n]" if options[1:] else listed  # as `buf format` has it
            lines += f"{type_} {name} = {number}{listed};{remark}".split("\n")
        return _block(f"message {scope[-1]}", numbering, *nested, lines)

    def _number(self, scope: _Scope, keys: list[str], spell: Callable[[str], str], *taken: str) -> Numbering:
        before = self.previous.get(scope, Numbering())
        names = {key: before.entries[key][0] for key in keys if key in before.entries}
        free = Namespace([*taken, *names.values()], key=_squeezed)
        # A name that is already legal goes first, so that a similar name cannot take its place.
        for key in sorted((key for key in keys if key not in names), key=lambda key: spell(key) != key):
            names[key] = free.claim(spell(key))
            if names[key] in before.reserved_names:
                message = f"`{key}` was removed from the Protobuf type {'.'.join(scope)}, and returns with a new number"
                hint = "`buf breaking` fails once for the name that is no longer reserved. A new name avoids that."
                self.diagnostics.warn(self.table.at, "reserved-name-reused", message, hint)
        return before.followed_by({key: names[key] for key in keys})

    def _field_type(self, column: Column, scope: _Scope, nested: list[list[str]]) -> str:
        if shape(column) is Kind.ARRAY:
            return f"repeated {self._value_type(part(column, ITEMS), scope, nested)}"
        if shape(column) is Kind.MAP:
            key = part(column, KEYS)
            is_legal = key.type.kind in (Kind.STRING, Kind.BOOLEAN, Kind.INTEGER)
            if not is_legal:
                self.ledger.lose(self.ledger.type_label(column), "the keys of this Protobuf map are strings")
            key_type = self._scalar(key) if is_legal else "string"
            return f"map<{key_type}, {self._value_type(part(column, VALUES), scope, nested)}>"
        type_ = self._value_type(column, scope, nested)
        has_presence = shape(column) is Kind.STRUCT or shape(column) in _WELL_KNOWN
        return type_ if self.ledger.table.refuses_null(column) or has_presence else f"optional {type_}"

    def _value_type(self, column: Column, scope: _Scope, nested: list[list[str]]) -> str:
        if shape(column) is Kind.STRUCT:
            nested.append(self.message(scope, fields(column)))
            return scope[-1]
        if shape(column) in (Kind.ARRAY, Kind.MAP):  # Protobuf nests these only inside a message
            nested.append(self.message(scope, [column], ["values"]))
            return scope[-1]
        for clause in (each for each in self.ledger.by_column[column.path] if each.kind is kinds.ENUM):
            with self.ledger.attempt(self.ledger.label(clause)):
                if column.type.kind is not Kind.STRING:
                    raise Inexpressible("only a list of texts becomes a Protobuf enum")
                nested.append(self._enum(scope, known(clause.limits["value"])))
                return scope[-1]
        return self._scalar(column)

    def _enum(self, scope: _Scope, values: tuple[str, ...]) -> list[str]:
        prefix = snake(scope[-1]).upper()
        unspecified = f"{prefix}_UNSPECIFIED"
        # The values of all the enums in one message share a namespace.
        siblings = (each for other, each in self.enums.items() if other[:-1] == scope[:-1] and other != scope)
        taken = [unspecified, *(name for each in siblings for name, _ in each.entries.values() if name.isupper())]
        numbering = self.enums[scope] = self._number(
            scope, list(values), lambda value: "_".join([prefix, *(words(value) or ["x"])]).upper(), *taken
        )
        lines = [f"{name} = {number}; // {json.dumps(value)}" for value, (name, number) in numbering.entries.items()]
        return _block(f"enum {scope[-1]}", numbering, [f"{unspecified} = 0;", *lines])

    def _scalar(self, column: Column) -> str:
        kind, bits = column.type.kind, column.type.bits or 64
        if kind in _WELL_KNOWN:
            name, file = _WELL_KNOWN[kind]
            self.imports.add(file)
            return f".google.protobuf.{name}"
        if kind is Kind.FLOAT:
            return "float" if bits == 32 else "double"
        if kind is Kind.INTEGER and bits <= 64:
            return f"{'u' * column.type.unsigned}int{max(bits, 32)}"
        if kind not in _PLAIN:
            reason = f"Protobuf has no {column.type}, so the field is a string with {_AS_TEXT.get(kind, 'the digits')}"
            self.ledger.lose(self.ledger.type_label(column), reason)
        return _PLAIN.get(kind, "string")
