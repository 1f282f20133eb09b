"""Moves the rules that name their table or column to where ODCS 3 has them."""

from collections import defaultdict
from typing import Any

from dbt_odcs.odcs.document import Map, Plain, Seq, list_of
from dbt_odcs.odcs.legacy.drafts import Draft, text_of
from dbt_odcs.odcs.severity import WARNING_SEVERITIES

_TABLE_KEYS = ("table", "model", "dataset", "object")
_COLUMN_KEYS = ("column", "columns", "field")


class Placement:
    def __init__(self, tables: list[Draft]) -> None:
        self._tables = tables
        self._by_name = {_name(table.node).lower(): table for table in tables}
        self._holders: dict[str, dict[Draft, int]] = defaultdict(dict)  # where each column name is
        self._columns: dict[tuple[Draft, int], Draft] = {}
        for table in tables:
            for index, (column, _) in enumerate(table.items("properties")):
                if isinstance(column, Map):
                    self._holders[_name(column).lower()][table] = index

    def place_rules_of_contract(self, contract: Draft) -> None:
        if not self._tables or not isinstance(contract.get("quality"), Seq):
            return
        for node, at in contract.take("quality").located():
            if not isinstance(node, Map):
                self._tables[0].append("quality", node, at)
            elif table := self._table_of(rule := Draft(node, contract.context)):
                table.append("quality", rule.node, at)

    def place_rules_of(self, table: Draft) -> None:
        if isinstance(rules := table.get("quality"), Seq):
            staying = [(kept, at) for node, at in rules.located() if (kept := self._place(node, table)) is not None]
            table.node["quality"] = list_of(rules.at, staying)
            if rules and not staying:
                del table.node["quality"]

    def _table_of(self, rule: Draft) -> Draft | None:
        columns = _column_names(rule)
        key = next((key for key in _TABLE_KEYS if rule.text(key)), None)
        name = text_of(rule.take(key)) if key else columns[0].rpartition(".")[0] if columns else ""
        if table := self._by_name.get(name.lower()):
            return table
        choices = (list(self._holders.get(columns[0].lower(), ())) if columns else []) or self._tables
        # Which object holds these makes no difference to what is checked.
        anywhere = rule.text("type").lower() in ("text", "custom", "sql") and rule.text("engine").lower() != "dbt"
        if not key and (len(choices) == 1 or (anywhere and not columns and "{" not in rule.text("query"))):
            return choices[0]
        listed = ", ".join(f"`{_name(table.node)}`" for table in choices[:12])
        message = f"The contract has no object `{name}`" if key else "This rule could belong to several objects"
        hint = f"Move it under one of {listed}, or name one with `table:`."
        rule.context.diagnostics.error(rule.node.at, "ambiguous-value", message, hint)
        return None

    def _place(self, node: Any, table: Draft) -> Any:
        """Moves a rule to its column. Returns the rule if it stays on the object."""
        if not isinstance(node, Map):
            return node
        rule = Draft(node, table.context)
        prefix = f"{_name(table.node)}."
        names = [name.removeprefix(prefix) for name in _column_names(rule)]
        at = next((node.where(key) for key in _COLUMN_KEYS if key in node), node.at)
        for key in _COLUMN_KEYS if names else ():
            rule.take(key)
        if (rule.text("rule") or rule.text("metric")).lower() == "freshness" and "threshold" in node:
            _as_service_level(rule, ",".join(prefix + name for name in names) or _name(table.node))
            return None
        index = self._holders.get(names[0].lower(), {}).get(table) if len(names) == 1 else None
        if index is not None:
            if (table, index) not in self._columns:
                column = self._columns[table, index] = Draft(table.node["properties"][index], table.context)
                table.node["properties"][index] = column.node
            self._columns[table, index].append("quality", rule.node, node.at)
            return None
        if names:
            rule.put_inside("arguments", "properties", list_of(at, ((name, at) for name in names)), at)
        return rule.node


def _name(node: Map) -> str:
    return text_of(node.get("name")) or text_of(node.get("physicalName"))


def _column_names(rule: Draft) -> list[str]:
    texts = [text_of(value) for key in _COLUMN_KEYS for value, _ in rule.items(key)]
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def _as_service_level(rule: Draft, element: str) -> None:
    at = rule.node.at
    for key in ("rule", "metric", "type"):
        rule.take(key)
    rule.rename({"threshold": "value"})
    rule.lead_with([("property", Plain("freshness"), at)])
    rule.put("element", element, at)
    # A service level has no severity, so a rule that only warns stays a rule, and is reported as unknown.
    soft = rule.text("severity").lower() in WARNING_SEVERITIES
    rule.keep_as_custom(["name", "dimension", "tags", *([] if soft else ["severity"])])
    rule.context.service_levels.append(rule.node)
