"""Reports where a contract and the project disagree. The project's own config wins."""

from collections.abc import Sequence

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import jinja_string
from dbt_odcs.dbt.user_project.facts import ProjectFacts, is_dynamic
from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import Column, Kind, Status, has_variable
from dbt_odcs.model.types import WAREHOUSE_ONLY
from dbt_odcs.odcs.types import parse_type


def access_of(node: BoundNode) -> str | None:
    """The access to write for the model, or None to leave it to the project."""
    if node.table.options.internal:
        return None
    return "public" if node.contract.status in (Status.ACTIVE, Status.DEPRECATED) else "protected"


def check_versions(
    versions: Sequence[BoundNode], facts: ProjectFacts, dialects: Sequence[Dialect], diagnostics: Diagnostics
) -> None:
    if versions[0].kind == "model":
        _check_model(versions, facts, diagnostics)
    for node in (node for node in versions if not node.unchecked):
        _check_columns(node, dialects, diagnostics)
        _check_source(node, facts, diagnostics)


def _check_model(versions: Sequence[BoundNode], facts: ProjectFacts, diagnostics: Diagnostics) -> None:
    built = [node for node in versions if node.file and not node.retired]
    name = versions[0].name
    described = next((node for node in versions if node.file), None)
    if described and (described_at := facts.described_models.get(name)):
        message = f"`{name}` is under the contract {described.contract.path}, but {described_at} also describes it"
        hint = f"dbt takes one YAML entry for a model. `dbt-odcs adopt {name}` moves that one into the contract."
        diagnostics.error(described.table.at, "described-twice", message, hint)
    if built and built[0].versioned and not facts.ref_takes_versions:
        message = f"`{name}` gets a dbt version, but the project's `ref` macro takes none, so its tests would fail"
        hint = "Let that macro pass `**kwargs` on to `builtins.ref`, or set the `dbt` option `internal: true`."
        diagnostics.error(built[0].table.at, "config-conflict", message, hint)
    claims: dict[tuple[str, ...], BoundNode] = {}
    for node in built:
        _check_config(node, len(built), diagnostics)
        if node.table_name and (first := claims.setdefault(_place(node), node)) is not node:
            message = f"Versions {first.major} and {node.major} of `{name}` both build the table `{node.table_name}`"
            diagnostics.error(node.table.at, "table-clash", message, "Give the newer one an `alias` of its own.")
    for node in versions:
        if node.retired:
            _check_retired(node, built, facts, diagnostics)


def _place(node: BoundNode) -> tuple[str, ...]:
    config = node.own_config
    return tuple(str(part or "").lower() for part in (config.get("database"), config.get("schema"), node.table_name))


def _check_retired(node: BoundNode, built: Sequence[BoundNode], facts: ProjectFacts, diagnostics: Diagnostics) -> None:
    at, subject = node.contract.where("status"), f"Version {node.major} of `{node.name}`"
    if node.file and node.file.config.get("enabled", False) is not False:
        message = f"{subject} is retired, but {node.file.path} sets `enabled`, so dbt would go on building it"
        diagnostics.error(at, "config-conflict", message, "Delete the file, or remove `enabled` from its config.")
        return
    earlier = facts.earlier_versions(node.name).get(node.major)
    if not (node.file or earlier):
        return
    table = node.table_name if node.file or not earlier else earlier["table"]
    is_view = node.materialization == "view" if node.file else node.table.options.served_from is not None
    if heir := next((other for other in built if table and other.table_name == table), None):
        hint = f"Version {heir.major} builds `{table}` now."
    elif table:
        hint = f"dbt drops nothing. In its schema, run `drop {'view' if is_view else 'table'} if exists {table}`."
    else:
        hint = "dbt drops nothing, so drop its table yourself."
    hint += f" {node.file.path} can be deleted." if node.file else ""
    diagnostics.note(at, "retired-version", f"{subject} is retired and no longer built", hint)


def _check_source(node: BoundNode, facts: ProjectFacts, diagnostics: Diagnostics) -> None:
    if described_at := facts.described_tables.get((node.source or "", node.name)):
        message = f"`{node.ref}` is under the contract {node.contract.path}, but {described_at} also describes it"
        hint = f"dbt takes one YAML entry for a table. `dbt-odcs adopt {node.ref}` moves that one into the contract."
        diagnostics.error(node.table.at, "described-twice", message, hint)


def _check_columns(node: BoundNode, dialects: Sequence[Dialect], diagnostics: Diagnostics) -> None:
    for column in node.table.columns:
        for dialect in dialects:
            if len(column.physical_name.encode()) > dialect.max_name_bytes:
                message = f"{dialect.name} cuts off `{column.physical_name}` at {dialect.max_name_bytes} bytes"
                diagnostics.error(column.at, "invalid-name", message, "Give it a shorter `physicalName`.")
            if dialect.quote_character in column.physical_name and node.takes_dbt_contract:
                message = f"dbt cannot enforce a column whose name holds a {dialect.quote_character} character"
                diagnostics.error(column.at, "invalid-name", message, "Give it a `physicalName` without one.")
            if dialect.loses_digits(column.type):
                message = f"{dialect.name} has no {column.type}, so `{column.name}` is a double there"
                hint = f"Use a precision of {dialect.max_decimal_precision} or less."
                diagnostics.warn(column.where("physicalType"), "lossy-type", message, hint)
            if WAREHOUSE_ONLY.fullmatch(column.type.written) and not (
                dialect.owns(column.type) or column.options.data_type
            ):
                message = f"{dialect.name} has no {column.type.written}, so `{column.name}` is {column.type} there"
                hint = "Use a SQL type, or give the warehouse's own in the `dbt` option `data_type`."
                diagnostics.warn(column.where("physicalType"), "unknown-type", message, hint)
            if dialect.stores_as_text(column.type):
                message = f"{dialect.name} has no {column.type}, so `{column.name}` is text there and takes any value"
                hint = "Make it a varchar with a `format` or a `pattern`."
                diagnostics.warn(column.where("physicalType"), "lossy-type", message, hint)
        if has_variable(column.physical_name):
            message = f"The column name `{column.physical_name}` holds a variable"
            diagnostics.error(
                column.at, "invalid-name", message, "Write the name itself, as a column's name cannot vary."
            )
    guessed = [column for column in node.table.columns if column.guessed and not dialects[0].owns(column.type)]
    if guessed and node.takes_dbt_contract:
        listed = ", ".join(f"{column.name} as {dialects[0].spell(column.type)}" for column in guessed[:4])
        more = f" and {len(guessed) - 4} more" if len(guessed) > 4 else ""
        message = f"dbt needs exact types, so those of `{node.name}` were guessed: {listed}{more}"
        lacking = dict.fromkeys(_what_lacks(part) for column in guessed for part in column.walk() if part.guessed)
        hint = f"Add {' and '.join(filter(None, lacking))}, or let `dbt-odcs adopt {node.name}` fill in the real ones."
        diagnostics.note(guessed[0].at, "guessed-type", message, hint)


def _what_lacks(column: Column) -> str | None:
    written = parse_type(column.physical_type or "")
    if column.children and any(child.guessed for child in column.children) and (written or not column.physical_type):
        return None  # its parts say
    if written is None:
        return "a SQL type in `physicalType`"
    parts = {Kind.ARRAY: "`items` with a `physicalType`", Kind.STRUCT: "`properties`", Kind.MAP: "`map`"}
    return f"{parts.get(written.kind, 'a precision and a scale')} to `{column.physical_type}`"


def check_tables_left(versions: Sequence[BoundNode], facts: ProjectFacts, diagnostics: Diagnostics) -> None:
    """Warns of tables that are no longer built, by comparing with the generated file that is about to be replaced."""
    name, by_major = versions[0].name, {node.major: node for node in versions}
    kept = {node.table_name for node in versions if node.file and not node.retired}
    for major, earlier in facts.earlier_versions(name).items():
        table, node = earlier["table"], by_major.get(major)
        if not table or earlier["config"].get("enabled") is False or (node and node.retired):
            continue  # a retired version has a note of its own
        if node and node.file and node.table_name not in (None, table):
            message = f"Version {major} of `{name}` moves from the table `{table}` to `{node.table_name}`"
            harm = "another version's rows" if table in kept else "stale rows"
            hint = f"Readers of `{table}` would get {harm}. Set `alias` to keep the name."
            if node.materialization == "incremental":
                hint += " The new table starts empty, so the earlier rows and any held rows stay behind."
            diagnostics.warn(node.table.at, "table-left-behind", message, hint)
        elif not kept & {None, table} and not _is_plain_model(table, versions, facts):
            message = f"No version of `{name}` builds the table `{table}` (version {major}) now"
            hint = "Its readers would get stale rows. Set `alias` to keep the name, or drop the table."
            diagnostics.warn(versions[0].table.at, "table-left-behind", message, hint)


def _is_plain_model(stem: str, versions: Sequence[BoundNode], facts: ProjectFacts) -> bool:
    """Whether the SQL file is now an ordinary model. It still builds its table after its contract is gone."""
    file = facts.model_files.get(stem)
    return file is not None and not file.is_generated and all(node.file is not file for node in versions)


def _check_config(node: BoundNode, live_versions: int, diagnostics: Diagnostics) -> None:
    assert node.file is not None
    config, table, at = node.own_config, node.table, Location(node.file.path)
    built_as, wanted = node.materialization, None if node.file.is_generated else node.wanted_materialization
    if built_as == "ephemeral":
        message = f"`{node.name}` is ephemeral, so it has no table: its columns, types and checks cannot be enforced"
        diagnostics.warn(at, "ephemeral-model", message, "Materialize it as a view or a table.")
    elif node.file.is_python:
        message = f"dbt cannot enforce the columns, types or constraints of the Python model `{node.name}`"
        diagnostics.warn(at, "python-model", message, "The tests check them once it is built.")
    elif built_as and wanted and (built_as == "view") != (wanted == "view"):
        message = f"The contract says {wanted}, but the project builds `{node.name}` as {built_as}"
        diagnostics.warn(table.where("physicalType"), "config-conflict", message, _PROJECT_WINS)
    if config.get("enabled") is False:
        diagnostics.warn(at, "config-conflict", f"`{node.name}` is disabled, so nothing is enforced", _PROJECT_WINS)
    if table.allows_extra_columns:
        _check_without_dbt_contract(node, at, diagnostics)
    elif built_as == "incremental" and config.get("on_schema_change") in ("sync_all_columns", "ignore"):
        message = (
            f"dbt refuses `on_schema_change: {config['on_schema_change']}` on `{node.name}` once it has a contract"
        )
        diagnostics.error(at, "config-conflict", message, "Use `append_new_columns` or `fail`.")
    is_off = isinstance(config.get("contract"), dict) and config["contract"].get("enforced") is False
    if is_off and not table.allows_extra_columns:
        message = f"`{node.name}` switches its contract off, so contract_drift will fail"
        diagnostics.warn(at, "config-conflict", message, "Remove `contract` from its config.")
    _check_access(node, diagnostics)
    _check_physical_name(node, node.file.path, live_versions, diagnostics)


def _check_access(node: BoundNode, diagnostics: Diagnostics) -> None:
    """Warns of a draft that is open to other projects. Narrower access than the status implies gets only a note."""
    wanted, own = access_of(node), node.own_config.get("access")
    if wanted is None or own in (None, wanted) or is_dynamic(own):
        return
    at, status = node.contract.where("status"), node.contract.status.value
    message = f"Status {status} means {wanted}, but `{node.name}` is {own}"
    if own == "public":
        diagnostics.warn(at, "config-conflict", message, _PROJECT_WINS)
    elif "access" not in node.table.options.config:
        hint = "The project's config wins. If it is not meant for other teams, set the `dbt` option `internal: true`."
        diagnostics.note(at, "config-conflict", message, hint)


def _check_without_dbt_contract(node: BoundNode, at: Location, diagnostics: Diagnostics) -> None:
    configs = (node.table.options.config, node.file.config if node.file else {})
    if any(isinstance(own := config.get("contract"), dict) and own.get("enforced") is True for config in configs):
        message = f"`{node.name}` allows extra columns, but switches on dbt's contract, which refuses them"
        diagnostics.warn(at, "config-conflict", message, "Remove `contract` from its config.")
    for element in (each for each in (node.table, *node.table.columns) if each.options.constraints):
        message = f"The `constraints` of `{element.name}` are not enforced: dbt's contract is off for extra columns"
        diagnostics.warn(element.at, "not-enforced", message, "Write them as clauses, or list every column.")


def _check_physical_name(node: BoundNode, path: str, live_versions: int, diagnostics: Diagnostics) -> None:
    if not node.table.physical_name:
        return
    place, at = node.table.place, node.table.where("physicalName")
    expected = {node.table_name, node.name} if live_versions > 1 or node.major > 1 else {node.table_name}
    if node.table_name and place.table.lower() not in {str(name).lower() for name in expected}:
        message = f"The physicalName is `{node.table.physical_name}`, but dbt builds the table `{node.table_name}`"
        hint = f"To rename it, add {{{{ config(alias={jinja_string(place.table)}) }}}} to {path}."
        diagnostics.warn(at, "physical-name", message, hint)
    for part, wanted in (("database", place.database), ("schema", place.schema)):
        own = node.own_config.get(part)
        if wanted and not is_dynamic(own) and not (own and f"_{wanted}".lower().endswith(f"_{own}".lower())):
            message = f"The physicalName names the {part} `{wanted}`, but dbt builds `{node.name}` in "
            hint = f"If that is another one, add {{{{ config({part}={jinja_string(wanted)}) }}}} to {path}."
            report = diagnostics.warn if own else diagnostics.note
            report(at, "physical-name", message + (f"`{own}`" if own else "the target's"), hint)


_PROJECT_WINS = "The project's config wins. Change one of the two."
