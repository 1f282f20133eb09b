"""Rewrites the alternative spellings that the reader accepts in the terms of ODCS 3.2."""

from collections.abc import Callable, Iterable
from typing import Any

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.migrate.quality import restate_rules
from dbt_odcs.migrate.servers import restate_server
from dbt_odcs.migrate.standard import definition, shape_of
from dbt_odcs.model import Column, Contract, Table
from dbt_odcs.model.types import logical_type_of
from dbt_odcs.odcs.document import Map, Plain, Seq, list_of, mapping_of
from dbt_odcs.odcs.fields import parse_flag
from dbt_odcs.odcs.keywords import KEYWORDS
from dbt_odcs.odcs.legacy.drafts import API_VERSION, Draft, Upgrade, text_of
from dbt_odcs.odcs.references import find_column
from dbt_odcs.odcs.types import LOGICAL_TYPES, parse_type

_NESTING = {"items": "array", "map": "map", "properties": "object"}


def restate(document: Map, contract: Contract, diagnostics: Diagnostics) -> Map:
    draft = Draft(document, Upgrade(document, diagnostics))
    if draft.text("apiVersion") != API_VERSION or draft.text("kind") != "DataContract":
        if draft.text("kind").lower() not in ("", "datacontract"):
            draft.add_custom("kind", draft.get("kind"), document.where("kind"))
        draft.label(document.at)
    if not draft.text("id"):
        draft.node.put("id", contract.id, document.at)
    for key, inner in (("description", "purpose"), ("team", "name" if draft.text("team") else "members")):
        if isinstance(draft.get(key), str | Seq):
            draft.node[key] = mapping_of(document.where(key), [(inner, draft.get(key), document.where(key))])
    if isinstance(draft.get("team"), Map):
        team = Draft(draft.get("team"), draft.context)
        _each(team, "members", _restate_member)
        draft.node["team"] = team.node
    _each(draft, "servers", restate_server)
    _each(draft, "support", lambda channel: _fill(channel, "channel", ("name", "url", "tool")))
    _each(draft, "slaProperties", _restate_level)
    tables = iter(contract.tables)
    _each(draft, "schema", lambda table: _Object(next(tables)).restate(table))
    return draft.node


def _each(owner: Draft, key: str, restate_entry: Callable[[Draft], None]) -> None:
    if isinstance(listed := owner.get(key), Map | Seq):
        owner.node[key] = list_of(listed.at, ((_with(restate_entry, item, owner), at) for item, at in owner.items(key)))


def _with(restate_entry: Callable[[Draft], None], node: Any, owner: Draft) -> Any:
    if not isinstance(node, Map):
        return node
    draft = Draft(node, owner.context)
    restate_entry(draft)
    return draft.node


def _fill(draft: Draft, key: str, stand_ins: Iterable[str]) -> None:
    """Fills in a key that the standard requires, with the value of the first of `stand_ins` that is set."""
    if not draft.text(key) and (other := next(filter(draft.text, stand_ins), None)):
        draft.lead_with([(key, draft.get(other), draft.node.at)])


def _restate_member(member: Draft) -> None:
    if "description" not in member.node:
        member.rename({"comment": "description"})
    _fill(member, "username", ("name",))


def _restate_level(level: Draft) -> None:
    if isinstance(level.get("element"), Seq):
        level.node["element"] = ",".join(filter(None, map(text_of, level.get("element"))))


class _Object:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = {column.at: column for column in reversed(list(table.walk()))}
        self.rules = {rule.at: rule for rule in table.all_rules()}
        self.relationships: list[Map] = []  # those of properties that name other columns

    def restate(self, draft: Draft) -> None:
        _fill(draft, "name", ("physicalName",))
        _each(draft, "properties", self._named_property)
        for relationship in self.relationships:
            draft.append("relationships", relationship, relationship.at)
        _each(draft, "relationships", self._relationship)
        restate_rules(draft, self.rules)

    def _named_property(self, draft: Draft) -> None:
        _fill(draft, "name", ("physicalName",))
        self._property(draft)

    def _property(self, draft: Draft) -> None:
        column = self.columns.get(draft.node.at)
        if column and column.child("[]") and draft.get("properties") and draft.get("items") is None:
            at = draft.node.where("properties")
            items = mapping_of(at, logicalType="object", properties=draft.get("properties"))
            draft.replace("properties", [("items", items, at)])
        if column:
            _restate_type(draft, column)
        _restate_bounds(draft)
        _restate_enum(draft)
        _each(draft, "properties", self._named_property)
        if "items" in draft.node:
            draft.node["items"] = _with(self._property, draft.get("items"), draft)
        if "map" in draft.node:
            draft.node["map"] = _with(self._map, draft.get("map"), draft)
        _each(draft, "relationships", self._relationship)
        if with_source := [node for node, _ in draft.items("relationships") if node and node.get("from")]:
            self.relationships += with_source
            own = [(node, at) for node, at in draft.items("relationships") if node and not node.get("from")]
            draft.node["relationships"] = list_of(draft.node.at, own) if own else None
        restate_rules(draft, self.rules)

    def _map(self, parts: Draft) -> None:
        parts.put("key", parts.get("key") or mapping_of(parts.node.at, logicalType="string"), parts.node.at)
        for key in filter(parts.get, ("key", "value")):
            parts.node[key] = _with(self._property, parts.get(key), parts)

    def _relationship(self, draft: Draft) -> None:
        if draft.text("type").lower() in ("fk", "foreign_key"):
            draft.node["type"] = Plain("foreignKey")
        sources = [(self._qualified(text), at) for text, at in draft.items("from") if text_of(text)]
        if sources and isinstance(draft.get("to"), Seq):
            draft.node["from"] = list_of(getattr(draft.get("from"), "at", sources[0][1]), sources)
        elif sources:
            draft.node["from"] = sources[0][0]

    def _qualified(self, text: str) -> str:
        return f"{self.table.name}.{text.strip()}" if find_column(self.table.columns, text.strip()) else text


def _restate_type(draft: Draft, column: Column) -> None:
    """The standard wants a logical type, and one that allows the property's other keys."""
    written, at = draft.text("logicalType"), draft.node.where("logicalType")
    if written.lower() not in LOGICAL_TYPES and parse_type(written) and not draft.text("physicalType"):
        draft.node.put("physicalType", draft.get("logicalType"), at)
    physical = parse_type(draft.text("physicalType"))
    nesting = next((name for key, name in _NESTING.items() if draft.get(key)), None)
    candidates = [column.logical_type or nesting, logical_type_of(physical or column.type)]
    if physical or column.logical_type == "map":
        candidates += [nesting, "object" if "map" in candidates else None]
    names = [name for name in candidates if name]
    chosen = next((name for name in names if _allows(name, draft.node)), names[0])
    if chosen != written:
        if written.lower() not in ("", chosen, draft.text("physicalType").lower()):
            draft.add_custom("logicalType", draft.get("logicalType"), at)
        draft.node.put("logicalType", Plain(chosen), draft.node.key_at.get("logicalType", at))


def _allows(logical_type: str, node: Map) -> bool:
    shape = shape_of(definition("SchemaBaseProperty"), {"logicalType": logical_type})
    options = shape_of(shape.keys["logicalTypeOptions"], {})
    written = KEYWORDS["logicalTypeOptions"].keys() & (node.get("logicalTypeOptions") or {}).keys()
    return (
        all(key in shape.keys for key in _NESTING if node.get(key))
        and all(node.get(key) for key in shape.required)
        and (not options.closed or written <= options.keys.keys())
    )


def _restate_bounds(draft: Draft) -> None:
    """ODCS 3.0 has the exclusive keywords as flags on `minimum` and `maximum`."""
    if not isinstance(draft.get("logicalTypeOptions"), Map):
        return
    options = Draft(draft.get("logicalTypeOptions"), draft.context)
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if (flag := parse_flag(options.text(exclusive))) is not None:
            options.take(exclusive)
            options.rename({bound: exclusive} if flag else {})
    draft.node["logicalTypeOptions"] = options.node


def _restate_enum(draft: Draft) -> None:
    if items := draft.items("enum"):
        distinct = {item if isinstance(item, str) else id(item): (item, at) for item, at in items if item is not None}
        entries = (
            (item if isinstance(item, Map) else mapping_of(at, value=item), at) for item, at in distinct.values()
        )
        draft.node["enum"] = list_of(getattr(draft.get("enum"), "at", items[0][1]), entries)
