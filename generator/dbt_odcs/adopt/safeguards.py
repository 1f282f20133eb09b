"""Compares what would be generated with what dbt builds today, before anything is written."""

from collections import Counter
from collections.abc import Sequence

from dbt_odcs.adopt.built import is_latest
from dbt_odcs.adopt.entries import split_test
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.clauses.outcome import ClauseStatus
from dbt_odcs.dbt.binding.context import latest_node
from dbt_odcs.dbt.plan import Plan
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.diagnostics import NOWHERE, Diagnostics
from dbt_odcs.model import Contract, Rule
from dbt_odcs.odcs.references import Catalog, Target


def check_nodes(subjects: Sequence[Candidate], plan: Plan, diagnostics: Diagnostics) -> None:
    for subject in subjects:
        versions = [node for node in plan.nodes if (node.source, node.name) == subject.key]
        node = next((node for node in versions if node.major == subject.major), None)
        if node is None or node.unchecked:
            reason = node.unchecked if node else "a contract cannot give it that name"
            message = f"Nothing would check `{subject.label}` any more: {reason}"
            diagnostics.error(subject.at, "cannot-adopt", message, f"See {subject.path}.")
        elif subject.node.kind == "model" and is_latest(subject.node):
            latest = latest_node([each for each in versions if each.file])
            if latest is not node:
                message = f"By the contracts' `status`, refs to `{node.name}` would move to version {latest.major}"
                hint = f"dbt's latest version is {node.major}. Make later ones `draft`, or change `latest_version`."
                diagnostics.error(latest.contract.where("status"), "cannot-adopt", message, hint)


def note_ungated_tests(subjects: Sequence[Candidate], plan: Plan, diagnostics: Diagnostics) -> None:
    """The gate cannot run another package's test, so bad rows that only such a test finds are published first."""
    paths = {subject.path for subject in subjects}
    rules = (each.clause.origin for each in plan.clauses if each.at.path in paths)
    tests = (split_test(rule.implementation) for rule in rules if isinstance(rule, Rule) and rule.engine == "dbt")
    if counts := Counter(test[0] for test in tests if test):
        listed = ", ".join(f"{name} ({count})" for name, count in counts.most_common())
        message = f"These tests stay dbt tests, which run after the table is published and cannot block it: {listed}"
        hint = "They are the `engine: dbt` rules of the contracts. To gate one, write it as a clause or a SQL rule."
        diagnostics.note(NOWHERE, "ungated-tests", message, hint)


def note_publishing(
    subjects: Sequence[Candidate], named: Sequence[str], wanted_internal: bool, diagnostics: Diagnostics
) -> None:
    """A version and public access are promises to other teams, and not every model is meant for them."""
    new = [each for each in subjects if each.node.kind == "model" and not (each.bound or each.internal)]
    if names := [each.label for each in new if each.node.version is None and each.label not in named]:
        listed = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if names[8:] else "")
        message = f"These models become version 1 of a published interface, public unless you set `access`: {listed}"
        hint = "Adopt staging models with --internal, or set the `dbt` option `internal: true` in their contracts."
        diagnostics.note(NOWHERE, "now-published", message, hint)
    for subject in (each for each in subjects if each.node.kind == "model" and each.entry.extras):
        if not (wanted_internal or subject.bound):
            key = next(iter(subject.entry.extras))
            message = f"The contract of `{subject.label}` is internal, as dbt ignores `{key}` on a model with versions"
            hint = f"To publish it, move `{key}` to a model that selects from it, and remove the option `internal`."
            diagnostics.note(subject.at, "internal-or-not", message, hint)
    if not wanted_internal and (
        kept := [each.label for each in subjects if each.internal and each.ref_has_no_versions]
    ):
        message = f"These contracts are internal, as the project's own `ref` macro takes no version: {', '.join(kept)}"
        hint = "To publish them, let that macro pass `**kwargs` on to `builtins.ref`, and remove the option `internal`."
        diagnostics.note(NOWHERE, "internal-or-not", message, hint)
    for subject in (each for each in new if wanted_internal and is_latest(each.node)):
        message = f"`{subject.key[1]}` has versions that refs may pin, so its contract is not internal"
        diagnostics.note(subject.at, "internal-or-not", message)


def note_collations(subjects: Sequence[Candidate], diagnostics: Diagnostics) -> None:
    for subject in (each for each in subjects if each.sets_collation):
        message = f"The SQL of `{subject.label}` sets a collation, which dbt's model contract would drop from its table"
        if subject.bound is None:
            hint = "So its contract has `extra_columns: allow`, which turns that off. Remove it if no column needs one."
            diagnostics.note(subject.at, "collation", message, hint)
        elif not subject.bound.table.allows_extra_columns:
            hint = "To keep it, give the object the `dbt` option `extra_columns: allow`, which turns that off."
            diagnostics.warn(subject.at, "collation", message, hint)


def note_asset_keys(subjects: Sequence[Candidate], diagnostics: Diagnostics) -> None:
    """Dagster keys a model by its `schema` config and its name, but a versioned model by its alias alone."""
    changes = []
    for node in (each.node for each in subjects if each.node.kind == "model" and not (each.bound or each.internal)):
        config = node.raw["config"]
        dagster = (config.get("meta") or {}).get("dagster")
        key = "/".join(filter(None, [config.get("schema"), node.name]))
        if (
            node.version is None
            and key != node.identifier
            and not (isinstance(dagster, dict) and "asset_key" in dagster)
        ):
            changes.append(f"`{key}` becomes `{node.identifier}`")
    if changes:
        listed = ", ".join(changes[:8]) + (f" and {len(changes) - 8} more" if changes[8:] else "")
        message = f"If you use Dagster, these models get another asset key with their version: {listed}"
        hint = "To keep one, give its object the option `config: {meta: {dagster: {asset_key: [SCHEMA, NAME]}}}`."
        diagnostics.note(NOWHERE, "asset-key-changes", message, hint)


def check_added_relationships(subjects: Sequence[Candidate], plan: Plan, diagnostics: Diagnostics) -> None:
    """Checks that each new relationship is enforced, because it replaces a test that has run until now."""
    reasons = {clause.at: clause.detail for clause in plan.clauses if clause.status is ClauseStatus.NOT_ENFORCED}
    tables = {(node.source, node.name, node.major): node.table for node in plan.nodes}
    for subject in subjects:
        table = tables.get((*subject.key, subject.major))
        earlier = [each.to for each in subject.bound.table.relationships] if subject.bound else []
        for added in table.relationships if table else ():
            if added.at in reasons and added.to not in earlier:
                message = f"The relationship to `{added.to[0].text}` would no longer be tested: {reasons[added.at]}"
                hint = "Give the test a `name`, so that it stays a dbt test."
                diagnostics.error(subject.at, "cannot-adopt", message, hint)


def check_relationships(
    before: Sequence[Contract], after: Sequence[Contract], facts: ProjectFacts, diagnostics: Diagnostics
) -> None:
    """A new contract must not take over, or make ambiguous, the name by which another finds its target."""
    old, new = Catalog(before), Catalog(after)
    for contract in before:
        for relationship in (each for table in contract.tables for each in table.relationships if not each.problem):
            was, now = old.resolve(relationship, contract), new.resolve(relationship, contract)
            name = relationship.to[0].table
            if isinstance(was, Target) or facts.has_node(name):
                was_source = isinstance(was, Target) and was.table.options.source is not None
                is_lost = isinstance(now, str) and now != was
                if is_lost or (isinstance(now, Target) and (now.table.options.source is not None) != was_source):
                    message = f"After this adoption, `{name}` here would no longer mean the table that it means now"
                    hint = "Name the target's contract file, as in `customers.odcs.yaml#customers.id`."
                    diagnostics.error(relationship.at, "ambiguous-reference", message, hint)
