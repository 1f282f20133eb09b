"""Reads one ODCS 3 document into a Contract."""

import re
from pathlib import PurePosixPath

from dbt_odcs.diagnostics import Diagnostics, suggest
from dbt_odcs.model import Attribute, Contract, Owner, Server, Status, Table, Version
from dbt_odcs.odcs.document import Map
from dbt_odcs.odcs.elements import read_common
from dbt_odcs.odcs.fields import Fields
from dbt_odcs.odcs.service_levels import read_service_levels
from dbt_odcs.odcs.tables import read_table
from dbt_odcs.odcs.type_names import BY_SERVER

_VERSION = re.compile(r"[vV]?([0-9]{1,9})(?:\.([0-9]{1,9}))?(?:\.([0-9]{1,9}))?(?:[-+.][\w.+-]*)?")
_SERVER_SYNONYMS = {"postgresql": "postgres", "mssql": "sqlserver", "synapse": "sqlserver"}


def parse_version(text: str) -> Version | None:
    match = _VERSION.fullmatch(text)
    return Version(int(match[1]), int(match[2] or 0), int(match[3] or 0), text) if match else None


def read_contract(document: Map, diagnostics: Diagnostics) -> Contract:
    """Reports every problem that it finds. After an error, the result is only good for finding more."""
    fields = Fields(document, diagnostics)
    common = read_common(fields, "contract")
    servers = tuple(map(_server, fields.mappings("servers")))
    server = guiding_server(servers)
    tables: dict[str, Table] = {}
    for entry in fields.mappings("schema"):
        table = read_table(entry, server, common["options"])
        if table and (first := tables.setdefault(table.name, table)) is not table:
            message = f"The object `{table.name}` is already defined on line {first.at.line}"
            diagnostics.error(table.at, "repeated-name", message, "Remove or rename one of the two.")
    description = document.get("description")
    purpose = Fields(description, diagnostics).lenient().text("purpose") if isinstance(description, Map) else None
    return Contract(
        **common,
        id=fields.text("id") or fields.text("name") or PurePosixPath(document.at.path).name.split(".")[0],
        name=fields.text("name") or "",
        description=(purpose if isinstance(description, Map) else fields.lenient().text("description")) or "",
        version=_version(fields),
        status=_status(fields),
        owner=_owner(fields.lenient(), common["custom"].get("owner")),
        servers=servers,
        support=tuple(
            {key: str(value) for key, value in sorted(channel.node.items()) if isinstance(value, str)}
            for channel in fields.lenient().mappings("support")
        ),
        tables=tuple(tables.values()),
        service_levels=read_service_levels(fields, tuple(tables.values())),
    )


def _version(fields: Fields) -> Version:
    text = fields.text("version") if fields.require("version") else None
    version = parse_version(text) if text else None
    if text and version is None:
        fields.wrong("version", "a version such as `1.0.0`")
    return version or Version(0)


def _status(fields: Fields) -> Status:
    name = fields.keyword("status") or Status.ACTIVE.value
    names = [status.value for status in Status]
    if name in names:
        return Status(name)
    message = f"The status `{name}` is unknown; reading it as active"
    fields.diagnostics.warn(fields.where("status"), "unknown-status", message, suggest(name, names))
    return Status.ACTIVE


def _server(fields: Fields) -> Server:
    type_ = fields.keyword("type") or ""
    if type_ == "custom":
        named = (entry for entry in fields.mappings("customProperties") if entry.node.get("property") == "customType")
        type_ = next((entry.keyword("value") for entry in named), None) or type_
    return Server(
        name=fields.text("server") or "",
        type=_SERVER_SYNONYMS.get(type_, type_),
        environment=fields.text("environment"),
        database=fields.text("catalog") or fields.text("database") or fields.text("project"),
        schema=fields.text("schema") or fields.text("dataset"),
    )


def guiding_server(servers: tuple[Server, ...]) -> str | None:
    """The type of server that decides what type names mean, or None if the servers disagree."""
    types = {server.type for server in servers} & BY_SERVER.keys()
    return types.pop() if len(types) == 1 else None


def _owner(fields: Fields, custom: Attribute | None) -> Owner | None:
    custom_owner = custom.value if custom and isinstance(custom.value, str) else None
    team = fields.node.get("team")
    if isinstance(team, str):
        return Owner(team.strip()) if team.strip() else None
    named = Fields(team, fields.diagnostics) if isinstance(team, Map) else None
    members = named.mappings("members") if named else fields.mappings("team")
    current = [member for member in members if not member.text("dateOut")]
    person = next((member for member in current if "owner" in (member.keyword("role") or "")), None)
    person = person or next(iter(current), None)
    username = person.text("username") if person else None
    name = (named and named.text("name")) or custom_owner or (person and person.text("name")) or username
    email = next((text for text in (username, name) if text and re.fullmatch(r"[^@\s]+@[^@\s]+", text)), None)
    return Owner(name, email) if name else None
