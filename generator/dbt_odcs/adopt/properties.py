"""Gives an object a property for each column of the real table, with its real type."""

from dbt_odcs.adopt.annotations import add_config, add_description
from dbt_odcs.adopt.column_types import RealType, gives_size, lacks_size, real_type, same_type
from dbt_odcs.adopt.entries import Entry, refusal
from dbt_odcs.adopt.keywords import Property
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.adopt.synced import marks_of
from dbt_odcs.diagnostics import CannotProceed, Diagnostics, Location, suggest
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import Column, Kind
from dbt_odcs.odcs.contracts import guiding_server
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.odcs.types import parse_type

_BUILD = "or build the model."


def write_properties(
    subject: Candidate, table: Part, dialect: Dialect, diagnostics: Diagnostics
) -> dict[str, Property]:
    """Returns the properties by their column's name in lower case. After an error, some are missing."""
    bound = subject.bound
    present = {column.physical_name.lower(): column for column in (bound.table.columns if bound else ())}
    _check_names(subject, present, diagnostics)
    server = guiding_server(bound.contract.servers) if bound else None
    if bound and bound.table.allows_extra_columns:
        listed = {*present, *subject.entry.columns}
        subject.columns = {name: type_ for name, type_ in subject.columns.items() if name.lower() in listed}
    properties, types = {}, _sized_types(subject, present, dialect, diagnostics)
    for name, catalog_type in types.items():
        column, entry = present.get(name.lower()), subject.entry.columns.get(name.lower(), Entry())
        part = part_at(table, "properties", column.at) if column else table.add("properties", {"name": name})
        own = Property(part, column.name if column else name, real_type(catalog_type, dialect, server), column)
        properties[name.lower()] = own
        is_quoted = dialect.needs_quotes(name) or (column and column.options.quote)
        if column and column.physical_name != name:
            _check_case(subject, column, name, dialect, diagnostics)
        elif (entry.quote or dialect.fold(name) != name) and not is_quoted:
            part.set_option("quote", True)
        if lacks_size(catalog_type, dialect):
            _add_outline(subject, own, entry)
        elif column and not column.guessed:
            _check_type(subject, column, own.type, dialect, diagnostics)
        else:
            _add_type(subject, own, entry, dialect, diagnostics)
        add_description(part, entry, column, subject.at)
        add_config(part, entry.config, column, subject.at, is_column=True)
    return properties


def part_at(holder: Part, key: str, at: Location) -> Part:
    """The object or property that was read at this place."""
    if found := next((part for part in holder.parts(key) if part.node.at == at), None):
        return found
    message = "This contract is not in the shape of ODCS 3, so nothing can be added to it"
    raise CannotProceed.because(at, "older-contract", message, "Run `dbt-odcs migrate` first.")


def _sized_types(
    subject: Candidate, present: dict[str, Column], dialect: Dialect, diagnostics: Diagnostics
) -> dict[str, str]:
    """Fills in the sizes that the catalog leaves out, from the contract or the entry. A size is never guessed."""
    types, unknown, unverified = dict(subject.columns), [], []
    for name, listed in subject.columns.items():
        column, written = present.get(name.lower()), subject.entry.columns.get(name.lower(), Entry()).data_type
        promised = _promised_type(column, dialect) if column else None
        if promised and gives_size(promised, listed, dialect):
            types[name] = promised
        elif written and gives_size(written, listed, dialect):
            types[name] = written
            unverified += [name] * (lacks_size(listed, dialect) and not (subject.was_enforced and subject.is_stored))
        elif lacks_size(listed, dialect) and not (written and subject.was_enforced):
            unknown.append(f"{name} ({listed})")
    describe = f"The warehouse's description of {subject.node.schema}.{subject.node.identifier}"
    if unknown:
        message = f"dbt's catalog leaves out the size or the parts of {', '.join(unknown)} in `{subject.label}`"
        hint = f"{describe} shows each type in full. Write it as the column's `data_type`, or as its `physicalType`."
        if not subject.key[0]:
            raise refusal(subject.at, f"{message}, and a guess could round or cut their values", hint)
        diagnostics.note(subject.at, "unknown-size", f"{message}, so they get no physicalType", hint)
    if unverified and not subject.key[0]:
        message = f"The sizes of {', '.join(unverified)} are taken from this entry, as dbt's catalog has none"
        hint = f"From now on dbt builds `{subject.label}` with them. {describe} shows whether they are right."
        diagnostics.warn(subject.at, "unknown-size", message, hint)
    return types


def _promised_type(column: Column, dialect: Dialect) -> str | None:
    """Returns the column's type in the contract, or None if generation would have to guess its size."""
    if column.options.data_type:
        return column.options.data_type
    is_open = column.guessed or lacks_size(column.physical_type or "", dialect)
    is_whole = column.logical_type == "integer" or (column.children and not column.guessed)
    return None if is_open and not is_whole else dialect.spell(column.type)


def _add_outline(subject: Candidate, own: Property, entry: Entry) -> None:
    """Describes a column whose type has an unknown size. A type that dbt already enforces is kept."""
    if not (own.present and (own.present.logical_type or own.present.physical_type)):
        own.part.set("logicalType", own.type.logical)
    if entry.data_type and subject.was_enforced and not (own.present and own.present.options.data_type):
        own.part.set_option("data_type", entry.data_type)


def _check_names(subject: Candidate, present: dict[str, Column], diagnostics: Diagnostics) -> None:
    real = {name.lower(): name for name in subject.columns}
    table = f"{subject.node.schema}.{subject.node.identifier}"
    if len(real) < len(subject.columns):
        message = f"Two columns of {table} differ only by case, which a contract cannot tell apart"
        diagnostics.error(subject.at, "column-mismatch", message, "Rename one of them.")
    for name, entry in list(subject.entry.columns.items()):
        if name not in real and name not in present:
            message = f"The entry of `{subject.label}` describes the column `{entry.name}`, but {table} has none"
            if not (entry.tests or entry.constraints or entry.config or entry.extras):
                del subject.entry.columns[name]
                lost = f": {' '.join(entry.description.split())}" if entry.description else ""
                diagnostics.warn(
                    subject.at, "stale-column", f"{message}, so it is left out{lost}", suggest(name, real.values())
                )
                continue
            hint = f"Correct or remove it, {_BUILD} {suggest(name, real.values())}"
            diagnostics.error(subject.at, "column-mismatch", message, hint)
    if not present or subject.bound is None:
        return
    for name in present.keys() - real.keys():
        message = f"The contract has the column `{present[name].physical_name}`, but {table} has none"
        diagnostics.error(present[name].at, "column-mismatch", message, f"Correct the contract or the SQL, {_BUILD}")
    if subject.bound.table.allows_extra_columns:
        return
    at, added = subject.bound.table.at, [name for name in real if name not in present]
    for name in (name for name in added if name not in subject.entry.columns):
        message = f"{table} has the column `{real[name]}`, but the contract does not"
        hint = f"Add `- name: {real[name]}` to `properties`, or remove the column from the SQL."
        diagnostics.error(at, "column-mismatch", message, hint)
    if subject.is_stored and present.keys() <= real.keys() and [*present, *added] != [*real]:
        message = f"dbt builds {table} with its columns in the contract's order, which is not their order today"
        diagnostics.warn(at, "column-order", message, f"To keep it, list them as: {', '.join(real.values())}.")


def _check_case(subject: Candidate, column: Column, name: str, dialect: Dialect, diagnostics: Diagnostics) -> None:
    ignores_case = subject.key[0] and dialect.fold("aB") == "aB"
    if dialect.fold(column.physical_name) != name and not ignores_case:
        message = f"The contract has `{column.physical_name}`, but the column of `{subject.label}` is `{name}`"
        diagnostics.error(column.at, "column-mismatch", message, f"Add `physicalName: {name}`.")


def _check_type(subject: Candidate, column: Column, real: RealType, dialect: Dialect, diagnostics: Diagnostics) -> None:
    promised = column.options.data_type or dialect.spell(column.type)
    allowed = (promised, column.options.data_type or dialect.translate(column.type))
    if any(_is_spelling_of(each, real, dialect) for each in allowed):
        return
    # A view or a source leaves a length to the maxLength check.
    is_text = real.parsed and column.type.kind is real.parsed.kind is Kind.STRING
    if is_text and real.parsed and not subject.is_stored and not (column.type.length and real.parsed.length):
        return
    message = f"The contract says that `{column.name}` is {promised}, but in `{subject.label}` it is {real.physical}"
    hint = f"Write `physicalType: {real.physical}`, or cast the column in the SQL and build it."
    diagnostics.error(column.where("physicalType"), "type-mismatch", message, hint)


def _is_spelling_of(written: str, real: RealType, dialect: Dialect) -> bool:
    parsed = parse_type(written, dialect.name)
    return same_type(written, real.native, dialect) or (real.is_ours and parsed == real.parsed)


def _add_type(subject: Candidate, own: Property, entry: Entry, dialect: Dialect, diagnostics: Diagnostics) -> None:
    real, column, written = own.type, own.present, entry.data_type
    if column is None or not (column.logical_type or column.physical_type):
        if not (real.parsed and real.parsed.kind is Kind.JSON):  # `object` would refuse its arrays and scalars
            own.part.set("logicalType", real.logical)
    elif column.logical_type and real.parsed and not _can_be(column.logical_type, real):
        message = f"The contract says that `{own.name}` is a {column.logical_type}, but it is {real.physical}"
        diagnostics.warn(column.where("logicalType"), "type-mismatch", message, "Correct the contract or the SQL.")
    has_physical_type = column is not None and column.physical_type is not None
    # Read as a contract's type, DuckDB's `varchar[3]` would be a length.
    if not has_physical_type and (real.is_ours or not (real.parsed and real.parsed.length)):
        own.part.set("physicalType", real.physical)
    if written and subject.was_enforced and _must_stay(written, subject, real, dialect):
        own.part.set_option("data_type", written)
    elif not real.is_ours or (has_physical_type and column and column.type != real.parsed):
        own.part.set_option("data_type", real.native)
    if written and not (subject.was_enforced or marks_of(entry.config) or _is_spelling_of(written, real, dialect)):
        message = f"The entry gives `{own.name}` of `{subject.label}` the type {written}, but it is {real.physical}"
        diagnostics.note(subject.at, "type-replaced", message, "The contract has the real type.")


def _must_stay(written: str, subject: Candidate, real: RealType, dialect: Dialect) -> bool:
    """Whether the type must keep the spelling that it has in the YAML.

    A type that dbt enforces may have a length that the catalog lacks. On a versioned model, dbt's `state:modified`
    treats even a new spelling as a breaking change.
    """
    spelled = dialect.spell(real.parsed) if real.parsed else real.native
    if written == spelled or written.lower() == "string":  # dbt's own alias, which no warehouse need know
        return False
    parsed = parse_type(written, dialect.name)
    return subject.node.version is not None or parsed != real.parsed


def _can_be(logical: str, real: RealType) -> bool:
    alike = ({"integer", "number"}, {"date", "timestamp"}, {"object", "array", "map", "vector"})
    return logical == real.logical or any({logical, real.logical} <= group for group in alike)
