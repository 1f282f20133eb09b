"""How the gate is wired into dbt: it fails closed, and leaves everything else as it was."""

import re
import shutil

import pytest

from harness.costs import costs_of
from harness.loads import add_model, incremental, load, rows_of, stages_of, tables_of
from harness.project import DbtProject, V2Project, contract, options
from harness.systems import on

GOOD, BAD = [(1, 10, 1)], [(1, 10, 1), (2, -1, 2)]
MACRO_FILE = "macros/dbt_odcs.generated.sql"
PLAIN_TABLE = """{{% materialization table, adapter='{adapter}' %}}
  {{{{ print('own table') }}}}
  {{% set table = this.incorporate(type='table') %}}
  {before}
  {{% call statement('main') %}}
    drop table if exists {{{{ table }}}}; create table {{{{ table }}}} as ({sql}){{% endcall %}}
  {{{{ run_hooks(post_hooks) }}}}{{{{ adapter.commit() }}}}
  {{{{ return({{'relations': [table]}}) }}}}
{{% endmaterialization %}}"""
OWN_MACROS = """
{% macro run_hooks(hooks, inside_transaction=true) %}HOOKS_LINE
  {% for hook in hooks if hook.transaction == inside_transaction %}
    {% set text = render(hook.sql) | trim %}
    {% if text %}{% do print('own hook') %}{% do adapter.execute(text, auto_begin=true) %}{% endif %}
  {% endfor %}
{% endmacro %}
{% macro statement(name=none, fetch_result=false, auto_begin=true, language='sql') %}
  {% if execute %}
    {% set text = caller() %}
    {% call dbt.statement(name, fetch_result, auto_begin, language) %}{{ text }}{% endcall %}
  {% endif %}
{% endmacro %}"""


def own_table(project, before="{{ run_hooks(pre_hooks) }}", sql="{{ sql }}"):
    return PLAIN_TABLE.format(adapter=project.warehouse.name, before=before, sql=sql)


@pytest.fixture
def orders(project):
    project.configure(max_quarantined_percent=50)
    add_model(project, "orders", on_violation="quarantine", config={"post_hook": "select 1"})
    project.generate("--strict")
    load(project, GOOD)
    project.dbt("run")
    load(project, BAD)
    return project


def test_whatever_hides_the_gate_stops_the_build(orders):
    macros = orders.read(MACRO_FILE)
    hidden = {
        "Run generate-dbt": (MACRO_FILE, ""),
        "own macro `statement`": (MACRO_FILE, macros.replace("dbt_odcs.gate_sql(name, caller())", "caller()")),
        "has to call `run_hooks(pre_hooks)`": ("macros/table.sql", own_table(orders, before="")),
        "SQL unchanged": ("macros/table.sql", own_table(orders, sql="{{ sql | replace('select', 'SELECT') }}")),
    }
    for words, (path, text) in hidden.items():
        orders.write(MACRO_FILE, macros)
        orders.write(path, text)
        assert words in orders.dbt("run", expect=1).output
        assert rows_of(orders, "orders") == GOOD


def test_a_project_keeps_its_own_materialization_and_gets_one_line_for_its_own_macros(orders):
    orders.write("macros/table.sql", own_table(orders))
    orders.write("macros/own.sql", OWN_MACROS)
    said = orders.generate(expect=None).stderr
    line = re.search(r"Begin it with: (.*)", said)[1]
    old, new = re.search(r"replace `(.*)` with `(.*)`", said).groups()
    orders.write("macros/own.sql", OWN_MACROS.replace("HOOKS_LINE", line).replace(old, new))
    orders.generate("--strict")
    output = orders.dbt("run").output
    assert (output.count("own table"), output.count("own hook")) == (1, 1)
    assert (rows_of(orders, "orders"), rows_of(orders, "orders__quarantine")) == (GOOD, BAD[1:])


def install(project, package):
    packages = project.read("packages.yml") + f"- local: {package}\n"
    project.write("packages.yml", packages)
    (project.root / "dbt_packages" / package.name).symlink_to(package)


def test_an_installed_package_holds_its_rows(project):
    package = DbtProject(project.root / "sales", project.warehouse, name="sales")
    add_model(package, "orders", on_violation="quarantine", max_quarantined_percent=50)
    package.generate("--strict")
    shutil.rmtree(package.root / "dbt_packages")
    (package.root / "packages.yml").unlink()
    install(project, package.root)
    load(project, BAD)
    project.dbt("run")
    assert (rows_of(project, "orders"), rows_of(project, "orders__quarantine")) == (GOOD, BAD[1:])


def test_an_installed_package_keeps_its_materialization(new_project):
    flags = {"require_explicit_package_overrides_for_builtin_materializations": False}
    project = new_project("duckdb", flags=flags, settings={"on_violation": "block"})
    project.write("tables/dbt_project.yml", {"name": "tables"})
    project.write("tables/macros/table.sql", own_table(project))
    install(project, project.root / "tables")
    add_model(project, "orders")
    project.write("models/plain.sql", "{{ config(materialized='table') }} select 1 as one")
    project.generate("--strict")
    load(project, BAD)
    assert project.dbt("run", expect=1).output.count("own table") == 2
    assert tables_of(project) == {"raw", "plain", "orders__rejected"}


def test_the_sql_runs_once_and_no_post_hook_sees_a_bad_row(project):
    project.configure(on_violation="block")
    project.warehouse.sql("create sequence main.runs")
    project.warehouse.sql("create sequence main.exports")
    counted = [{"name": "run", "physicalType": "bigint", "logicalTypeOptions": {"maximum": 2}}]
    export = "select nextval('main.exports') from {{ this }} where run > 2"
    own = "{% macro get_incremental_own_sql(given) %}{{ return(get_incremental_append_sql(given)) }}{% endmacro %}"
    project.write("macros/own.sql", own)
    project.write("contracts/orders.yaml", contract("orders", counted))
    config = incremental("own", post_hook=export)
    project.write("models/orders.sql", f"{{{{ config({config}) }}}} select nextval('main.runs') as run")
    project.write("contracts/one.yaml", contract("one", [{"name": "one", "physicalType": "integer"}]))
    project.write("models/one.sql", "{{ config(post_hook='select 1 as one') }}select 1 as one")
    project.generate("--strict")
    for code in (0, 0, 1):
        project.dbt("run", expect=code)
    assert (rows_of(project, "orders", "run"), rows_of(project, "orders__rejected", "run")) == ([(1,), (2,)], [(3,)])
    assert project.warehouse.sql("select nextval('main.exports')") == [(1,)]


@pytest.mark.parametrize("system", ["duckdb", "postgres"])
def test_a_hook_that_spoils_the_rows_is_stopped_before_the_next_one_reads_them(new_project, system):
    project = new_project(system, settings={"on_violation": "block"})
    project.warehouse.sql("create sequence main.exports")
    hooks = ["update {{ this }} set amount = -1", "select nextval('main.exports') from {{ this }}"]
    add_model(project, "orders", config={"post_hook": hooks})
    project.generate("--strict")
    load(project, GOOD)
    assert "amount is out of range" in project.dbt("run", expect=1).output
    assert (tables_of(project), project.warehouse.sql("select nextval('main.exports')")) == ({"raw"}, [(1,)])


def test_empty_publishes_no_bad_row_of_a_model_that_has_no_ref(orders):
    orders.dbt("run", "--empty")
    assert rows_of(orders, "orders") == GOOD


def test_an_unknown_mode_publishes_nothing(new_project):
    project = new_project("duckdb", settings={"on_violation": "block"})
    add_model(project, "orders")
    project.generate()
    load(project, BAD)
    output = project.dbt("run", "--vars", "{odcs_settings: {on_violation: blok}}", expect=1).output
    assert "It takes fail, block or quarantine" in output and tables_of(project) == {"raw"}


def sent_by_nodes(project):
    """The statements of a first and a second build, without what differs from run to run."""
    project.warehouse.sql("drop schema if exists main_plain cascade")
    sent = []
    for _ in range(2):
        arguments = ["build", "--exclude", "orders"]
        if isinstance(project, V2Project):
            project.dbt(*arguments, "--threads", "1")
            sent += sorted(
                re.findall(
                    r"(?s)-- node_id: \w+\.shop\.\S+\n.*?\n(?!--)(.*?);\n(?=-- created|$)",
                    project.read("logs/query_log.sql"),
                )
            )
        else:
            sent += sorted(costs_of(project, *arguments).statements)
    return [re.sub(r"__dbt_tmp\w*|/\*.*?\*/|[0-9a-f]{32}|'20\d\d-[^']*'", "", " ".join(sql.split())) for sql in sent]


def test_a_node_with_no_gate_sends_exactly_the_sql_that_it_sends_without_the_package(project):
    project.config |= {kind: {"shop": {"+schema": "plain"}} for kind in ("models", "seeds")}
    project.configure()
    hooks = {"pre_hook": {"sql": "select 1", "transaction": False}, "post_hook": "select 2"}
    for name, config in {"a": {"materialized": "table"}, "b": {}, "c": incremental("delete+insert", "id")}.items():
        project.write(f"models/{name}.sql", f"{{{{ config({config | hooks}) }}}} select id from {{{{ ref('ids') }}}}")
    project.write("seeds/ids.csv", "id\n1\n")
    project.write("models/a.yml", {"models": [{"name": "a", "columns": [{"name": "id", "data_tests": ["unique"]}]}]})
    project.write("models/orders.sql", "select 1 as id")
    document = contract(
        "orders", [{"name": "id", "physicalType": "integer"}], customProperties=options(on_violation="block")
    )
    project.write("contracts/orders.yaml", document)
    project.generate("--strict")
    with_gate = sent_by_nodes(project)

    for path in (
        "packages.yml",
        "package-lock.yml",
        "dbt_packages/dbt_odcs",
        MACRO_FILE,
        "models/orders.generated.yml",
    ):
        (project.root / path).unlink(missing_ok=True)
    assert with_gate == sent_by_nodes(project)
    assert len(with_gate) > 20


@pytest.mark.parametrize("system", on("duckdb", "dbt-v2"))
def test_hooks_that_dbt_state_runs_with_no_build_between_them_change_nothing(new_project, system):
    """dbt State may reuse a model and still run its hooks, in two contexts. A materialization imitates that."""
    project = new_project(system)
    add_model(project, "orders", on_violation="block")
    project.generate()
    load(project, GOOD)
    project.dbt("run")
    other_context = "{% macro _is_marked_context() %}{% do return(false) %}{% endmacro %}"
    package = project.root / "dbt_packages" / "dbt_odcs"
    source = package.resolve()
    package.unlink()
    for folder in ("macros", "models"):
        shutil.copytree(source / folder, project.root / "copy" / folder)
    shutil.copy(source / "dbt_project.yml", project.root / "copy")
    package.symlink_to(project.root / "copy")
    project.write("packages.yml", {"packages": [{"local": "copy"}]})
    (project.root / "package-lock.yml").unlink(missing_ok=True)
    file = "copy/macros/compat/overrides.sql"
    project.write(file, re.sub(r"(?s)\{% macro _is_marked_context.*?endmacro %\}", other_context, project.read(file)))
    reuse = "{{ run_hooks(pre_hooks) }}{{ run_hooks(post_hooks) }}{% call noop_statement('main', 'OK') %}{% endcall %}"
    end = "{{ adapter.commit() }}{{ return({'relations': []}) }}{% endmaterialization %}"
    project.write("macros/table.sql", f"{{% materialization table, adapter='duckdb' %}}{reuse}{end}")
    load(project, [(5, 50, 5)])
    project.dbt("run")
    assert (rows_of(project, "orders"), stages_of(project)) == (GOOD, set())


@pytest.mark.parametrize("system", on("duckdb", "dbt-1.9", "dbt-1.12"))
def test_a_python_model_runs_beside_the_gate_and_keeps_its_own_error(new_project, system):
    project = new_project(system)
    add_model(project, "orders", on_violation="block")
    for name, body in {"works": "pass", "fails": "raise ValueError('its own words')"}.items():
        code = f"def model(dbt, session):\n    dbt.config(materialized='table')\n    {body}\n"
        project.write(f"models/{name}.py", code + "    return dbt.ref('orders')\n")
    project.generate("--strict")
    load(project, GOOD)
    run = project.dbt("run", expect=1)
    assert rows_of(project, "works") == GOOD
    assert "its own words" in run.result("fails")["message"]


def test_a_gate_that_was_set_and_not_generated_fails_the_build(new_project):
    project = new_project("duckdb")
    add_model(project, "orders")
    add_model(
        project, "hookless", columns=[{"name": name, "physicalType": "integer"} for name in ("id", "amount", "day")]
    )
    project.generate()
    project.configure(on_violation="block")
    load(project, BAD)
    run = project.dbt("build", expect=1)
    assert all("Run generate-dbt" in run.result(name)["message"] for name in ("orders.v1", "hookless_v1_drift"))
    assert "orders" not in tables_of(project)
