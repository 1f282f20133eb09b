"""The fixtures of the change rules and the lint rules, and the contracts that they stand for."""

import re
from datetime import datetime, timezone
from pathlib import Path

import yaml

from dbt_odcs.changes.policy.releases import judge
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import Settings
from dbt_odcs.odcs.load import load

NOW = datetime(2030, 1, 1, 12, tzinfo=timezone.utc)
CHANGE_FIXTURES = yaml.safe_load((Path(__file__).parent / "changes/fixtures.yaml").read_text(encoding="utf-8"))
LINT_FIXTURES = yaml.safe_load((Path(__file__).parent / "odcs/lint/fixtures.yaml").read_text(encoding="utf-8"))

_NESTINGS = {"options": "logicalTypeOptions: {%s}", "rule": "quality: [{%s}]"}


def contract_text(scope="contract", keys="", version="1.0.0", extra=""):
    """A small contract, in which `keys` are set on the contract, its object, a property or a service level.

    `extra` sets more keys on the contract.
    """
    if scope in _NESTINGS:
        scope, keys = "property", _NESTINGS[scope] % keys
    if scope == "level":
        scope, keys = "contract", f"slaProperties: [{{{keys}}}]"

    def mapping(own_scope, defaults):
        return f"{{<<: {{{defaults}}}, {keys if scope == own_scope else ''}}}"

    amount = mapping("property", "name: amount, description: Sum")
    loaded_at = "{name: loaded_at, logicalType: timestamp, description: Time}"
    orders = mapping("object", f"name: orders, description: Orders, properties: [{amount},\n  {loaded_at}]")
    top = f"apiVersion: v3.2.0, kind: DataContract, id: orders, version: {version}, schema: [\n  {orders}],\n  {extra}"
    return mapping("contract", top) + "\n"


def read(text, path="orders.yaml"):
    diagnostics = Diagnostics()
    loaded = load(text, path, diagnostics)
    diagnostics.stop_on_errors()
    return loaded[0].contract


def release(description):
    """The contracts of `1.1.0 deprecated until 2030-06-30 | 2.0.0 breaking`."""
    contracts = []
    for words in filter(None, description.split(" | ")):
        status = re.search("draft|deprecated|retired|$", words)[0] or "active"
        end = re.search(r"until (\S+)", words)
        extra = f"status: {status}, slaProperties: [{f'{{property: endOfSupport, value: {end[1]}}}' if end else ''}]"
        columns = "properties: [{name: id}]" if "breaking" in words else "properties: [{name: id}, {name: note}]"
        contracts.append(read(contract_text("object", columns, words.split()[0], extra), f"v{words[0]}.yaml"))
    return contracts


def verdicts(olds, news, history=(), diagnostics=None, **settings):
    return judge(olds, news, Settings(**settings), NOW, Diagnostics() if diagnostics is None else diagnostics, history)


def findings(olds, news, **keywords):
    return [finding for verdict in verdicts(olds, news, **keywords) for finding in verdict.findings]


def findings_of_case(scope, before, after, **keywords):
    """An edit comes with a minor version."""
    if scope == "release":
        return findings(release(before), release(after), **keywords)
    *history, old = (read(contract_text(scope.replace("history", "object"), keys)) for keys in before.split(" | "))
    new = read(contract_text(scope.replace("history", "object"), after, "1.1.0"))
    return findings([old], [new], history=history, **keywords)
