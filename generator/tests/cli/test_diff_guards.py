"""What a hurried producer might try, and the honest changes that look like it."""

import json
import os
import re
import shutil
from dataclasses import fields
from pathlib import Path

import pytest
from click.testing import CliRunner

from dbt_odcs.cli import cli
from dbt_odcs.model.settings import SETTING_CLASSES, Settings
from diffing import BROKEN, FULL, ORDERS, SHORT, commit, diff, git, outcome, write
from rule_fixtures import contract_text

__all__ = ["write"]

PROJECT, SQL = "shop/dbt_project.yml", "shop/models/orders.sql"
PASSES, WARNS = (0, set()), (1, {"guard-weakened"})
OVERRIDES = ("statement", "run_hooks", "run_query", "dbt_odcs", "materialization_incremental_default", "duckdb___scan")
LEVELS = "{property: latency, value: 2h}", "{property: retention, value: 1y}", "{property: frequency, value: 1d}"


def strict(*arguments):
    code, rules = outcome("--against", "main", "--strict", *arguments)
    return code, rules - {"version-not-bumped", "metadata-changed", "dbt-state-modified", "full-refresh-needed"}


def project(settings="", more=""):
    return f"name: shop\nvars: {{dbt_odcs: {{adapters: [duckdb], {settings}}}}}\n{more}"


def options(text):
    return f"customProperties: [{{property: dbt, value: {{{text}}}}}]"


def configured(text):
    return f"{{{{ config({text}) }}}} select 1"


def test_a_change_is_judged_by_the_rules_before_it(write):
    write(ORDERS, contract_text("object", SHORT, "1.1.0", options("compatibility: none")))
    assert strict() == (1, {"column-removed", "change-rules-weakened"})
    write(ORDERS, contract_text("object", SHORT, "1.1.0"))
    write(PROJECT, project("compatibility: none"))
    assert outcome("--against", "main")[1] >= {*BROKEN[1], "change-rules-weakened"}
    os.remove("contracts/orders.yaml")
    assert strict() == (1, {"major-removed-early", "change-rules-weakened"})
    write(ORDERS, contract_text("object", FULL, "1.1.0", "slaProperties: [{property: endOfLife, value: 2020-01-01}]"))
    write(PROJECT, project("deprecation_window_days: 0"))
    assert "readers get 30 days" in diff("--against", "main").stdout.lower()


def test_weaker_rules_take_effect_once_merged_and_stricter_ones_at_once(write):
    write(PROJECT, project("compatibility: none"))
    assert outcome("--against", "main") == (0, {"change-rules-weakened"})
    assert diff("--against", "main", "--strict", "--format", "markdown").exit_code == 1
    commit()
    write(ORDERS, contract_text("object", SHORT, "1.1.0"))
    assert strict() == (0, {"column-removed"})
    write(PROJECT, project())
    assert strict() == (1, {"column-removed"})


def test_settings_that_guard_less_warn(write):
    before = "on_violation: block, history: true, key_constraints: true"
    write(PROJECT, project(before))
    commit()
    weaker = (
        *("on_violation: fail", "on_violation: quarantine", "service_levels: warn", "constraints: false"),
        *("key_constraints: null", "history: false", "history_retention_days: 1", "max_quarantined_percent: 100"),
        *("quarantine_retention_days: 1", "compliance_window_days: 1", "disabled_rules: [unclassified-column]"),
        *("between_includes_bounds: true", "sensitive: [pii]", "targets: {prod: {on_violation: fail}}"),
    )
    for setting in weaker:
        write(PROJECT, project(f"{before}, {setting}"))
        assert strict() == WARNS, setting
    waiver = "{rule: guard-weakened, element: on_violation, subject: prod, reason: Backfill}"
    write(PROJECT, project(f"{before}, {weaker[-1]}, waivers: [{waiver}]"))
    assert strict() == (0, {"guard-weakened"})
    write(PROJECT, project(f"{before}, max_quarantined_percent: 1, history_retention_days: 0, holding_schema: held"))
    assert strict() == PASSES


def test_a_list_may_grow_or_be_respelled_but_not_shrink(write):
    write("shop/needs/.gitkeep", "")
    write(PROJECT, project("adapters: [duckdb, trino], expectation_paths: [needs]"))
    commit()
    write(PROJECT, project("adapters: [postgres, trino, duckdb], expectation_paths: [./needs/]"))
    assert strict() == PASSES
    write(PROJECT, project("adapters: [duckdb], expectation_paths: [needs]"))
    assert strict() == WARNS


def test_an_alert_route_may_be_added_or_widened_but_not_removed(write):
    write(PROJECT, project("alerts: [{url_env: ALL}, {url_env: PAGER, owner: checkout}]"))
    commit()
    for routes, expected in [
        ("{url_env: ALL}", WARNS),
        ("{url_env: ALL, owner: checkout}, {url_env: PAGER, owner: checkout}", WARNS),
        ("{url_env: PAGER}, {url_env: ALL}, {url_env: NEW, owner: finance}", PASSES),
    ]:
        write(PROJECT, project(f"alerts: [{routes}], site_url: 'https://example.com/contracts'"))
        assert strict() == expected, routes


def test_the_project_cannot_move_hide_or_unguard_a_table(write):
    gated, table = "on_violation: block", "materialized='table', grants={'select': ['bi']}"
    write(PROJECT, project(gated))
    write(SQL, configured(table))
    commit()
    moved, removed, hidden = ((1, {rule}) for rule in ("object-renamed", "object-removed", "access-narrowed"))
    for more, sql, expected in [
        ("models: {shop: {+schema: old}}", table, moved),
        ("models: {+database: old}", table, moved),
        ("", f"{table}, alias='old'", moved),
        ("models: {shop: {orders: {+enabled: false}}}", table, removed),
        ("", f"{table}, enabled=var('on')", removed),
        ("", table.replace("table", "ephemeral"), removed),
        ("models: {shop: {+access: protected}}", table, hidden),
        ("", "materialized='table'", hidden),
        ("", table.replace("table", "view"), WARNS),
        ("", f"{table}, contract={{'enforced': false}}", WARNS),
        ("models: {shop: {+row_access_policy: none_of_them}}", table, WARNS),
        ("data_tests: {shop: {+enabled: false}}", table, WARNS),
        ("tests: {+severity: warn}", table, WARNS),
        ("data_tests: {+store_failures: true}", f"{table}, alias='orders', tags=['a'], cluster_by='id'", PASSES),
        ("models: {shop: {+grants: {select: [bi, ml]}}}", "materialized='incremental'", PASSES),
    ]:
        write(PROJECT, project(gated, more))
        write(SQL, configured(sql))
        assert strict() == expected, (more, sql)
    write(PROJECT, project(gated))
    write(SQL, configured(table))
    os.rename("models/orders.sql", "models/orders_v1.sql")
    assert strict() == moved
    os.remove("models/orders_v1.sql")
    assert strict() == removed
    write(SQL, configured(table))
    write("shop/macros/names.sql", "{% macro generate_schema_name(a, b) %}old{% endmacro %}")
    assert strict() == WARNS


@pytest.mark.parametrize(
    ("sql", "more", "macro", "expected"),
    [
        (configured("alias=var('v')"), "", "", "object-renamed"),
        ("{% set s = var('v') %}" + configured("schema=s"), "", "", "object-renamed"),
        (configured("schema=place()"), "", "place() %}{{ var('v') }}", "object-renamed"),
        ("{% if var('v') == 'b' %}{{ config(enabled=false) }}{% endif %}", "", "", "object-removed"),
        ("{{ usual() }}", "", "usual() %}{{ config(alias=var('v')) }}", "object-renamed"),
        ("{{ usual(var('v')) }}", "", "usual(s) %}{{ config(schema=s) }}", "object-renamed"),
        ("{{ usual(var('v')) }}", "", "usual(s) %}{{ config(tags=s, schema='core') }}", None),
        ("{% set c = {'alias': var('v')} %}{{ config(**c) }}", "", "", "guard-weakened"),
        ("{% do config.set('alias', var('v')) %}", "", "", "object-renamed"),
        ("", "models: {+enabled: \"{{ var('v') == 'a' }}\"}", "", "object-removed"),
        ("", "data_tests: {+where: \"{{ var('v') }}\"}", "", "guard-weakened"),
        ("", "", "generate_schema_name(a, b) %}{{ var('v') }}", "guard-weakened"),
        ("select {{ var('v') }}" + configured("schema=var('other')"), "", "", None),
    ],
)
def test_a_computed_config_changes_with_its_variable(write, sql, more, macro, expected):
    write(SQL, sql)
    write(ORDERS, contract_text("object", FULL.replace("id}", "id, unique: true}")))
    write("shop/macros/own.sql", f"{{% macro {macro}{{% endmacro %}}" if macro else "")
    write(PROJECT, project(more=more).replace("vars: {", "vars: {v: a, "))
    commit()
    write(PROJECT, project(more=more).replace("vars: {", "vars: {v: a, unread: c, "))
    assert strict() == PASSES
    write(PROJECT, project(more=more).replace("vars: {", "vars: {v: a, shop: {v: b}, "))
    assert strict() == ((1, {expected}) if expected else PASSES)


def test_a_formatter_does_not_change_a_computed_config(write):
    write(SQL, configured("schema=var('s','core')"))
    write("shop/macros/own.sql", "{% macro generate_alias_name(a,b) %}{{a or 'x'}}{% endmacro %}")
    commit()
    write(SQL, '{# config(schema=old) #}\n{{\n  config(\n    schema = var("s", "core",),\n  )\n}} select 1')
    write("shop/macros/own.sql", '{% macro generate_alias_name(a, b) %}\n  {{ a or "x" }}\n{% endmacro %}')
    assert strict() == PASSES
    write(SQL, configured("schema=var('s','co re')"))
    assert strict() == (1, {"object-renamed"})


def test_no_file_or_variable_switches_the_tests_off_unseen(write):
    write(SQL, "select 1")
    commit()
    for path, text in [
        *(("shop/macros/own.sql", f"{{% macro {name}() %}}{{% endmacro %}}") for name in OVERRIDES),
        ("shop/macros/own.sql", "{% materialization table, adapter='duckdb' %}{% endmaterialization %}"),
        (PROJECT, "name: shop\ndata_tests: {+sql_header: 'create temp view orders as select 1;'}"),
        ("shop/macros/own.sql", "{% macro get_where_subquery(relation) %}(select 1){% endmacro %}"),
        ("shop/macros/own.sql", "{% materialization test, default %}{% endmaterialization %}"),
        ("shop/macros/own.sql", "{% macro ref() %}other{% endmacro %}"),
        ("shop/selectors.yml", "selectors: [{name: fast, default: true, definition: 'resource_type:model'}]"),
        (SQL, configured("meta={'odcs': {}}")),
        (PROJECT, "name: shop\nflags: {indirect_selection: empty}"),
        (PROJECT, "name: shop\ndispatch: [{macro_namespace: dbt_odcs, search_order: [own]}]"),
        (PROJECT, "name: shop\nvars: {odcs_accept: {model: orders, clause: id.required, reason: Mine}}"),
        (PROJECT, "name: shop\nvars: {shop: {dbt_odcs: {service_levels: warn}}}"),
    ]:
        write(path, text)
        assert strict() == WARNS, text
        git("stash", "-u")
    os.rename("models/orders.sql", "models/orders.py")
    assert strict() == WARNS


def test_every_setting_declares_its_class_of_change():
    assert set(SETTING_CLASSES) == {each.name for each in fields(Settings)}


def test_every_dispatched_macro_has_a_name_that_diff_watches():
    macros = "".join(file.read_text("utf-8") for file in (Path(__file__).parents[3] / "macros").rglob("*.sql"))
    names = re.findall(r"""dispatch\(\s*['"](\w+)""", macros)
    assert names and all(name.startswith("_") for name in names)


def test_dbtignore_cannot_hide_a_model_or_its_tests(write):
    write(PROJECT, project())
    write(SQL, "select 1")
    assert CliRunner().invoke(cli, ["generate"]).exit_code == 0
    commit()
    write("shop/.dbtignore", "*.generated.yml")
    assert strict() == WARNS
    write("shop/.dbtignore", "**/models/")
    assert "object-removed" in strict()[1]


def test_a_new_owner_needs_an_alert_route(write):
    write(PROJECT, project("alerts: [{url_env: A, owner: checkout}, {url_env: B, owner: finance}]"))
    write(ORDERS, contract_text("object", FULL, "1.0.0", "team: {name: checkout}"))
    commit()
    for team, expected in (("Finance", PASSES), ("nobody", WARNS)):
        write(ORDERS, contract_text("object", FULL, "1.0.1", f"team: {{name: {team}}}"))
        assert strict() == expected


def test_the_package_may_be_upgraded_but_not_swapped(write):
    ours, other = "git: 'https://example.com/checks.git'", "git: 'https://example.com/fork.git'"

    def install(listed, locked):
        write("shop/packages.yml", f"packages: [{{{listed}}}]")
        write("shop/package-lock.yml", f"packages: [{{name: dbt_odcs, {locked}}}]")

    install(f"{ours}, revision: v0.2.0", f"{ours}, revision: aaa")
    commit()
    for listed, locked, expected in [
        (f"{ours}, revision: v0.10.0", f"{ours}, revision: bbb", PASSES),
        (f"{ours}, revision: v0.2.0}}, {{package: dbt-labs/dbt_utils", f"{ours}, revision: aaa", PASSES),
        (f"{ours}, revision: v0.1.0", f"{ours}, revision: bbb", WARNS),
        (f"{ours}, revision: mine", f"{ours}, revision: bbb", WARNS),
        (f"{ours}, revision: v0.2.0", f"{ours}, revision: bbb", WARNS),
        (f"{ours}, revision: v0.2.0", f"{other}, revision: aaa", WARNS),
        (f"{other}, revision: v0.2.0", f"{other}, revision: aaa", WARNS),
        ("local: vendor", "local: vendor", WARNS),
    ]:
        install(listed, locked)
        assert strict() == expected, (listed, locked)


def test_settings_in_vars_yml_are_compared_and_judge_the_change(write):
    write(PROJECT, "name: shop")
    write("shop/vars.yml", project("compatibility: forward").removeprefix("name: shop"))
    assert strict()[1] >= {"guard-weakened"}
    commit()
    write("shop/vars.yml", project("compatibility: forward, history: true").removeprefix("name: shop"))
    assert strict() == PASSES
    write("shop/vars.yml", project("compatibility: none").removeprefix("name: shop"))
    write(ORDERS, contract_text("object", SHORT, "1.1.0"))
    assert strict() == (1, {"column-removed", "change-rules-weakened"})


def test_what_reaches_no_contract_raises_no_alarm(write):
    grants = "models: {+grants: {select: [bi]}}"
    write(SQL, "select 1")
    write(PROJECT, project(more=grants))
    commit()
    write(SQL, configured("grants={'+select': 'ml', 'insert': ['etl']}"))
    write(PROJECT, project(more=f"{grants}\ndispatch: [{{macro_namespace: dbt_utils, search_order: [spark_utils]}}]"))
    write("shop/.dbtignore", "scratch/\n*.md\n")
    write("shop/selectors.yml", "selectors: [{name: fast, definition: 'resource_type:model'}]")
    assert strict() == PASSES


def test_a_clause_cannot_lose_its_test_outside_the_contract(write):
    rule = "{id: own, type: custom, engine: dbt, implementation: positive}"
    generic, test = "shop/tests/generic/positive.sql", "{%% test positive(model) %%}%s{%% endtest %%}"
    write(ORDERS, contract_text("property", f"relationships: [{{to: shops.id}}], quality: [{rule}]"))
    write(PROJECT, project(more="data_tests: {shop: {lax: {+severity: warn}}}"))
    write(generic, test % "select 1")
    write(SQL, "select 1")
    write("shop/models/shops.sql", "select 1 as id")
    commit()
    for change in (
        lambda: os.renames("models/orders.sql", "models/lax/orders.sql"),
        lambda: os.remove("models/shops.sql"),
        lambda: write(generic, test % "select 1 where false"),
    ):
        change()
        assert strict() == WARNS
        git("stash", "-u")
    os.renames("models/orders.sql", "models/core/orders.sql")
    write(generic, test % "select\n  1")
    assert strict() == PASSES
    write("shop/contracts/orders.dbt.yml", "models: [{name: orders, config: {enabled: false}}]")
    assert strict() == (1, {"object-removed"})


def test_a_generated_file_cannot_be_changed_by_hand(write):
    generated, macros = Path("models/orders.generated.yml"), Path("macros/dbt_odcs.generated.sql")
    write(PROJECT, project("on_violation: block"))
    write(SQL, configured("materialized='table'"))
    write(ORDERS, contract_text("object", FULL.replace("id}", "id, unique: true}")))
    assert CliRunner().invoke(cli, ["generate"]).exit_code == 0
    commit()
    for change in (
        lambda: generated.write_text(generated.read_text().replace("enforced: true", "enforced: false")),
        lambda: os.renames(generated, "models/lax/orders.generated.yml"),
        generated.unlink,
        macros.unlink,
    ):
        change()
        assert strict() == WARNS
        git("stash", "-u")
    generated.write_bytes(generated.read_bytes().replace(b"\n", b"\r\n") + b"# formatted")
    assert strict() == PASSES
    git("stash", "-u")
    write(ORDERS, contract_text("object", FULL.replace("id}", "id, unique: true, description: Key}"), "1.0.1"))
    assert strict() == PASSES  # that it is stale is for `generate --check` to say
    assert CliRunner().invoke(cli, ["generate"]).exit_code == 0
    assert strict() == strict("contracts/orders.yaml") == PASSES


def test_the_project_cannot_move_a_masked_view(write):
    write(SQL, "select 1")
    write(ORDERS, contract_text("property", "classification: pii", extra=options("masked_view: true")))
    commit()
    for config, expected in (("+schema: old", WARNS), ("+enabled: false", WARNS), ("+tags: [a]", PASSES)):
        write(PROJECT, project(more=f"models: {{shop: {{orders_masked: {{{config}}}}}}}"))
        assert strict() == expected, config


def test_a_completeness_cannot_be_made_a_warning_by_dropping_its_element(write):
    level = "slaProperties: [{property: completeness, value: 99, unit: percent, %s}]"
    write(ORDERS, contract_text("object", FULL, extra=level % "element: orders.note"))
    commit()
    write(ORDERS, contract_text("object", FULL, "1.1.0", level % ""))
    assert strict() == (1, {"severity-lowered", "service-level-tightened"})


def test_a_snapshot_cannot_be_moved_and_is_asked_for_no_gate(write):
    snapshot, companion = "shop/snapshots/orders.sql", "shop/contracts/orders.dbt.yml"
    block = "{%% snapshot orders %%}{{ config(target_schema='%s', strategy='%s') }}{%% endsnapshot %%}"
    write(snapshot, block % ("history", "check"))
    write(companion, "snapshots: [{name: orders, config: {alias: kept}}]")
    write("policy.yml", "on_violation: block")
    commit()
    write(snapshot, block % ("history", "timestamp"))
    assert strict("--policy", "../policy.yml") == PASSES
    for path, text, rule in [
        (snapshot, block % ("old", "check"), "object-renamed"),
        (companion, "snapshots: [{name: orders, config: {alias: kept, enabled: false}}]", "object-removed"),
        ("shop/snapshots/own.yml", "snapshots: [{name: orders}]", "guard-weakened"),
    ]:
        write(path, text)
        assert strict() == (1, {rule}), text
        git("stash", "-u")


def test_a_producer_cannot_give_its_table_away(write):
    write(SQL, "select 1")
    commit()
    write(ORDERS, contract_text("object", FULL, "1.0.1", options("project: shop")))
    assert strict() == PASSES
    write(ORDERS, contract_text("object", FULL, "1.0.1", options("project: other")))
    assert strict() == (1, {"object-removed"})


def test_a_first_key_only_tightens(write):
    write(PROJECT, project("compatibility: forward"))
    write(ORDERS, contract_text("object", FULL.replace("id}", "id, required: true}")))
    commit()
    write(ORDERS, contract_text("object", FULL.replace("id}", "id, required: true, primaryKey: true}"), "1.1.0"))
    assert strict() == (0, {"key-changed"})
    write(PROJECT, project())
    assert strict() == (1, {"key-changed"})


def test_config_is_judged_by_what_dbt_ends_up_with(write):
    write(SQL, configured("schema='core', database=var('a')"))
    commit()
    write(SQL, configured("database=var('a'), tags='x'"))
    write(ORDERS, contract_text("object", FULL, "1.0.1", options("config: {schema: core}")))
    assert strict() == PASSES
    write(SQL, configured("database=var('b')"))
    assert strict() == (1, {"object-renamed"})


def test_a_waiver_covers_the_change_that_it_was_written_for(write):
    def release(levels, minor, waiver):
        write(ORDERS, contract_text(version=f"1.{minor}.0", extra=f"slaProperties: [{', '.join(levels)}]"))
        write(
            PROJECT, project(f"waivers: [{{rule: service-level-removed, element: orders, reason: Unused, {waiver}}}]")
        )

    removed = {"service-level-removed"}
    write(ORDERS, contract_text(extra=f"slaProperties: [{', '.join(LEVELS)}]"))
    commit()
    release([], 1, "")
    assert strict() == (1, {*removed, "waiver-spent"})
    release(LEVELS[1:], 1, "")
    assert strict() == (0, removed)
    commit()
    release(LEVELS[2:], 2, "")
    assert strict() == (1, {*removed, "waiver-spent"})
    release(LEVELS[1:], 1, "subject: retention")  # approved ahead of its change
    commit()
    release(LEVELS[1:2], 2, "subject: retention")
    assert strict() == (1, {*removed, "waiver-unused"})
    release(LEVELS[2:], 2, "subject: retention")
    assert strict() == (0, removed)


def test_new_waivers_and_tolerances_stand_first(write):
    old = "{rule: column-removed, element: orders.a, reason: Merged}"
    write(PROJECT, project(f"waivers: [{old}]"))
    commit()
    tolerances = "tolerances: [{model: orders, clause: id.required, expires: 2999-01-01, reason: Upstream}]"
    write(
        PROJECT,
        project(f"{tolerances},\n waivers: [{old}, {{rule: column-removed, element: orders.note, reason: Empty}}]"),
    )
    write(ORDERS, contract_text("object", SHORT, "1.1.0"))
    assert diff("--against", "main", "--format", "markdown").stdout.splitlines()[2:7] == [
        "**New waivers and tolerances**",
        "",
        "- Waiver of `column-removed` for `orders.note`, with no expiry: `Empty`",
        "- Tolerance of any breach of `id.required` in `orders`, until 2999-01-01: `Upstream`",
        "",
    ]
    listed = json.loads(diff("--against", "main", "--format", "json").stdout)["exceptions"]
    assert [(each["kind"], each["reason"]) for each in listed] == [("waiver", "Empty"), ("tolerance", "Upstream")]


def test_a_policy_outranks_the_project(write):
    def under(policy, settings="compatibility: none"):
        write("policy.yml", policy)
        write(PROJECT, project(settings))
        return strict("--policy", "../policy.yml")

    refused = (1, {"policy-violated"})
    write(PROJECT, project("compatibility: none"))
    write(SQL, configured("materialized='table'"))
    commit()
    assert under("on_violation: quarantine") == refused
    assert under("on_violation: quarantine", "on_violation: block") == PASSES
    assert under("{on_violation: block, targets: [prod]}", "targets: {prod: {on_violation: block}}") == PASSES
    assert (
        under("tolerances: none", "tolerances: [{model: orders, clause: a, expires: 2999-01-01, reason: b}]") == refused
    )
    assert under("compatability: full")[0] == under("[]")[0] == strict("--policy", "missing.yml")[0] == 2
    write(SQL, "select 1")
    write(ORDERS, contract_text("object", FULL.replace("id}", "id, unique: true}"), "1.1.0"))
    assert "policy-violated" in under("on_violation: block", "on_violation: block")[1]  # a view has no gate
    write(ORDERS, contract_text("object", SHORT, "1.1.0"))
    assert under("waivers: allowed") == (0, {"column-removed"})
    assert under("compatibility: forward") == (1, {"column-removed"})
    waiver = "waivers: [{rule: column-removed, element: orders.note, reason: Empty%s}]"
    assert under("waivers: expiring", waiver % ", expires: 2999-01-01") == (0, {"column-removed"})
    assert under("waivers: expiring", waiver % "") == (1, {"column-removed", "policy-violated"})
    assert under("waivers: none", waiver % ", expires: 2999-01-01") == (1, {"column-removed", "policy-violated"})
    write(ORDERS, contract_text("object", FULL, "1.1.0", "slaProperties: [{property: endOfLife, value: 2100-01-01}]"))
    assert "deprecation-window-too-short" in under("deprecation_window_days: 40000", "")[1]


def start_repository(folder):
    for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git("-C", folder, *arguments)


@pytest.mark.parametrize("folder", ["../../central", "vendor"])
def test_contracts_that_the_repository_does_not_see_are_compared_in_their_own(write, folder):
    shutil.move("contracts", folder)
    write(".gitignore", "vendor/")
    write(PROJECT, project(f"contract_paths: [{folder}]"))
    commit()
    assert strict() == (2, {"unreadable-base"})
    start_repository(folder)
    assert strict() == PASSES
    write(f"shop/{folder}/orders.yaml", contract_text("object", SHORT, "1.1.0"))
    assert strict() == (1, {"column-removed"})
    os.remove(f"{folder}/orders.yaml")
    assert strict() == (1, {"major-removed-early"})


def test_a_dbt_package_is_compared_with_the_commit_that_was_locked(write):
    package = "dbt_packages/central"
    write(f"shop/{package}/dbt_project.yml", "name: central")
    shutil.move("contracts", package)
    start_repository(package)
    write(".gitignore", "dbt_packages/")
    write(PROJECT, project(f"contract_paths: [{package}/contracts]"))
    commit()
    assert strict() == (2, {"unreadable-base"})
    write(
        "shop/package-lock.yml",
        f"packages: [{{git: x, revision: '{git('-C', package, 'rev-parse', 'HEAD').strip()}'}}]",
    )
    commit()
    write(f"shop/{package}/contracts/orders.yaml", contract_text("object", SHORT, "1.1.0"))
    git("-C", package, "commit", "-qam", "Drop")
    assert strict() == (1, {"column-removed"})


def test_a_linked_folder_is_compared(write):
    write("shared/other.yaml", contract_text("object", FULL).replace("orders", "other"))
    os.symlink("../../shared", "contracts/shared")
    commit()
    write("shared/other.yaml", contract_text("object", SHORT).replace("orders", "other"))
    assert outcome("--against", "main") == BROKEN


def test_a_source_that_its_servers_move_is_guarded_less(write):
    def serve(*servers, version="1.0.1", source="raw"):
        listed = ", ".join(f"{{server: {name}, type: duckdb, schema: {schema}}}" for name, schema in servers)
        write(ORDERS, contract_text("object", FULL, version, f"servers: [{listed}], {options(f'source: {source}')}"))

    write(PROJECT, project())
    serve(("prod", "landing"), version="1.0.0")
    commit()
    for servers, expected in (
        ([("prod", "empty")], WARNS),
        ([("other", "empty")], WARNS),
        ([("prod", "landing"), ("dev", "scratch")], PASSES),
        ([("live", "LANDING")], PASSES),
    ):
        serve(*servers)
        assert strict() == expected, servers
    serve(("prod", "landing"), version="1.0.0", source="{name: raw, schema: landing}")
    commit()
    serve(("prod", "unused"), source="{name: raw, schema: landing}")
    assert strict() == PASSES
