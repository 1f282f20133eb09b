"""Profiles a project's tables, and works out what `suggest --write` would change."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from dbt_odcs.adopt.properties import part_at
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.model import Column, Settings, latest
from dbt_odcs.model.checks import has_variable
from dbt_odcs.model.names import companion_stem
from dbt_odcs.model.privacy import any_sensitive, is_sensitive
from dbt_odcs.model.settings import MASK_KEYS
from dbt_odcs.odcs.editing.parts import KEY_ORDER
from dbt_odcs.odcs.references import Catalog
from dbt_odcs.project.commands.selection import Selection, deferred_tables, selected
from dbt_odcs.project.commands.sync import object_of
from dbt_odcs.project.commands.versioning.release import Release
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.dbt_runs.warehouse import Warehouse, place_of
from dbt_odcs.suggest import suggestions
from dbt_odcs.suggest.parents import Link, likely_parents
from dbt_odcs.suggest.profile import FEWEST_ROWS, KINDS, Suggestion, read_profile, words_of
from dbt_odcs.suggest.writing import add, is_news

Suggested = dict[BoundNode, list[Suggestion]]

_MOST_TABLES, _MOST_CHARACTERS = 25, 20_000
_NOT_BUILT = "Build the table first, or pass the --target that has it, or --defer --state FOLDER."
# For columns that nobody has classified yet.
_PERSONAL = frozenset(
    [
        "email",
        "phone",
        "mobile",
        "ssn",
        "passport",
        "password",
        "token",
        "secret",
        "iban",
        "salary",
        "birth",
        "birthday",
        "birthdate",
        "dob",
        "surname",
        "firstname",
        "lastname",
        "address",
        "diagnosis",
        "religion",
        "ethnicity",
        "pii",
    ]
)


def suggest_clauses(
    revision: Revision,
    warehouse: Warehouse,
    selection: Selection,
    only: Collection[str] = (),
    show_progress: Callable[[int, int], None] = lambda *_: None,
) -> Suggested:
    """`only` limits the kinds of clause."""
    nodes = list(dict.fromkeys(map(_newest, selected(selection, revision, warehouse))))
    live = [node for node in revision.nodes if not node.retired and (node.file or node.kind != "model" or node.source)]
    others = [node for node in live if node is _newest(revision.versions_beside(node))]
    catalog, links, requests = Catalog(revision.contracts), [], []
    for node in nodes:
        # A model cannot point at one that is built from it.
        candidates = [each for each in others if node.key not in revision.dependencies.ancestors(each.key)]
        links.append(list(likely_parents(node, candidates, catalog)) if not only or "relationship" in only else [])
        requests.append(_request(node, links[-1], candidates, revision))
    answers: list[Any] = []
    for batch in _batches(requests):
        places = [each["place"] for request in batch for each in (request, *request["links"])]
        deferred = deferred_tables(selection, {place["name"] for place in places})
        answers += warehouse.ask("_profiles", _NOT_BUILT, requests=batch, deferred=deferred)
        if len(batch) < len(requests):
            show_progress(len(answers), len(requests))
    suggested = {}
    for node, own, answer in zip(nodes, links, answers, strict=True):
        profile = read_profile(answer, [(link.column.physical_name, link.reference) for link in own])
        if profile.rows < FEWEST_ROWS:
            message = (
                f"`{node.ref}` has {profile.rows} rows, and fewer than {FEWEST_ROWS} are too few to suggest a clause"
            )
            revision.diagnostics.note(node.table.at, "too-few-rows", message, "Pass a --target with real data.")
        for column in node.table.columns:
            if column.physical_name not in profile.columns:
                message = f"The table of `{node.ref}` has no column `{column.physical_name}`"
                revision.diagnostics.warn(column.at, "column-mismatch", message, "Build it, or run `dbt-odcs sync`.")
        lasting = (
            each for each in suggestions(profile) if _outlasts_changes(each, node) and each.keyword in (only or KINDS)
        )
        suggested[node] = [each for each in lasting if is_news(each, node.contract, node.table)]
    return suggested


def _batches(requests: Sequence[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """Splits the requests into batches. Each is one run of dbt, whose command line has a limited length."""
    batch: list[dict[str, Any]] = []
    for request in requests:
        if batch and (len(batch) == _MOST_TABLES or len(json.dumps([*batch, request])) > _MOST_CHARACTERS):
            yield batch
            batch = []
        batch.append(request)
    yield batch


def add_clauses(release: Release, suggested: Suggested) -> None:
    for node, found in suggested.items():
        holder, contract = object_of(release, node), node.contract
        document = release.editor(contract).document(contract.at, KEY_ORDER)
        parts = {column.physical_name: part_at(holder, "properties", column.at) for column in node.table.columns}
        for suggestion in found:
            add(suggestion, document, node.table, holder, parts)
    release.finish()
    for contract in {id(contract): contract for contract, _ in release.breaking}.values():
        message = (
            "Under this `compatibility`, `diff` takes a tighter promise in a published version for a breaking change"
        )
        hint = (
            "Set `compatibility: forward`, as it harms no reader; or add the clauses to a draft from `dbt-odcs bump`."
        )
        release.revision.diagnostics.warn(contract.where("version"), "tightened-promise", message, hint)


def _newest(versions: Sequence[BoundNode]) -> BoundNode:
    """The version that an unpinned ref gets."""
    contract = latest(node.contract for node in versions)
    return next(node for node in versions if node.contract is contract)


def _request(node: BoundNode, links: Sequence[Link], others: Sequence[BoundNode], revision: Revision) -> dict[str, Any]:
    condition, settings = node.table.options.filter, revision.project.settings
    entry = revision.facts.companions.get(companion_stem(node.contract.path), {}).get((node.section, str(node.ref)))
    beside = {each["name"].lower(): each for each in (entry.data.get("columns", ()) if entry else ())}
    upstream = revision.sensitive_upstream(node)
    return {
        "place": place_of(node),
        "filter": None if has_variable(condition) else condition,
        "fewest_rows": FEWEST_ROWS,
        "columns": {
            column.physical_name: _is_hidden(column, beside.get(column.physical_name.lower(), {}), settings)
            or (not column.classification and column.physical_name.lower() in upstream)
            for column in node.table.columns
        },
        "links": [
            {"column": link.column.physical_name, "place": place_of(others[link.parent]), "key": link.key.physical_name}
            for link in links
        ],
    }


def _is_hidden(column: Column, beside: Mapping[str, Any], settings: Settings) -> bool:
    """`beside` is its entry in the contract's companion file."""
    configs = (column.options.config, beside, beside.get("config", {}))
    labels = [str(config.get(key, "")) for config in configs for key in ("meta", "tags")]
    return (
        is_sensitive(column, settings)
        or any_sensitive(labels, settings)
        or any(config.get(key) for config in configs for key in MASK_KEYS)
        or not (_PERSONAL | {"sensitive"}).isdisjoint(words_of(" ".join([column.physical_name, *labels])))
    )


def _outlasts_changes(suggestion: Suggestion, node: BoundNode) -> bool:
    """Whether the suggestion will still hold later.

    A snapshot gains a row for each change of a key, and keeps rows whose parent is gone.
    """
    keeps_history = node.kind == "snapshot" and not node.table.options.filter
    return not (keeps_history and suggestion.keyword in ("unique", "relationship"))
