import json
import os
import shutil

import pytest
from markdown_it import MarkdownIt

from diffing import BROKEN, FULL, ORDERS, SHORT, commit, diff, git, outcome, write
from rule_fixtures import contract_text

__all__ = ["write"]


def test_it_reads_git_from_a_subfolder_and_touches_nothing(write, monkeypatch):
    write(ORDERS, contract_text("object", SHORT, "1.1.0"))
    monkeypatch.chdir("contracts")
    before = git("status", "--porcelain"), git("reflog")
    result = diff("--against", "main")
    assert result.exit_code == 1
    assert "orders.yaml:3:" in result.stdout
    assert "error[column-removed] `orders.note`: column removed" in result.stdout
    assert (git("status", "--porcelain"), git("reflog")) == before


def test_a_moved_file_folder_or_project_is_no_change(write, monkeypatch):
    git("mv", "contracts", "specs")
    git("mv", "specs/orders.yaml", "specs/größe.yml")
    write("shop/dbt_project.yml", "name: shop\nvars: {dbt_odcs: {contract_paths: [specs]}}")
    assert outcome("--against", "main") == (0, set())
    git("mv", "../shop", "../store")
    monkeypatch.chdir("../store")
    assert outcome("--against", "main") == (0, set())


def test_deleting_the_last_contract_fails(write):
    shutil.rmtree("contracts")
    assert outcome("--against", "main") == (1, {"major-removed-early"})
    assert outcome("--against", "main", "contracts") == (1, {"major-removed-early"})
    assert outcome("--against", "main", "contarcts") == (2, {"missing-path"})


def test_a_linked_contract_is_compared(write):
    write("shared/other.yaml", contract_text("object", FULL).replace("orders", "other"))
    os.symlink("../../shared/other.yaml", "contracts/other.yaml")
    commit()
    write("shared/other.yaml", contract_text("object", SHORT).replace("orders", "other"))
    assert outcome("--against", "main") == BROKEN


def test_contracts_in_a_submodule_are_not_passed_in_silence(write):
    write("shop/contracts/theirs/other.yaml", contract_text().replace("orders", "other"))
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        git("-C", "contracts/theirs", *arguments)
    commit()
    assert outcome("--against", "main") == (0, set())
    write(
        "shop/contracts/theirs/other.yaml",
        contract_text("object", "properties: [{name: amount, description: Sum}]").replace("orders", "other"),
    )
    git("-C", "contracts/theirs", "commit", "-qa", "--amend", "-m", "Drop")
    assert outcome("--against", "main") == BROKEN
    git("-C", "contracts/theirs", "reflog", "expire", "--expire=now", "--all")
    git("-C", "contracts/theirs", "prune")
    assert outcome("--against", "main") == (2, {"unreadable-base"})


def test_it_works_with_the_environment_of_a_git_hook(write, monkeypatch):
    write(ORDERS, contract_text("object", SHORT))
    monkeypatch.setenv("GIT_DIR", os.path.abspath("../.git"))
    assert outcome("--against", "main") == BROKEN


def test_a_windows_checkout_is_no_change(write):
    write(ORDERS, "\ufeff" + contract_text("object", FULL).replace("\n", "\r\n"))
    assert outcome("--against", "main") == (0, set())


def test_what_main_gained_since_the_branch_is_not_a_removal(write):
    git("branch", "feature")
    write(ORDERS, contract_text("object", "properties: [{name: id}, {name: note}, {name: tax}]", "1.1.0"))
    commit()
    git("switch", "-q", "feature")
    assert outcome("--against", "main") == (0, set())


def test_a_repository_of_contracts_needs_no_project(write):
    git("mv", "contracts", "../contracts")
    os.remove("dbt_project.yml")
    commit()
    write("contracts/orders.yaml", contract_text("object", SHORT))
    assert outcome("--against", "main") == BROKEN


def test_a_faulty_old_file_can_be_corrected(write):
    write(ORDERS, "a: [")
    commit()
    assert outcome("--against", "main") == (2, {"yaml-syntax", "unreadable-base"})
    write(ORDERS, contract_text())
    assert outcome("--against", "main") == (0, {"contract-added", "unreadable-base"})


def test_a_missing_ref_and_a_shallow_clone_give_the_fix(write, tmp_path, monkeypatch):
    assert outcome("--against", "nope") == outcome("--against=--output=x") == (2, {"missing-ref"})
    git("switch", "-qc", "feature")
    write(ORDERS, contract_text("object", SHORT))
    commit()
    git("clone", "-q", "--depth=1", (tmp_path / "the repo").as_uri(), str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone/shop")
    result = diff("--against", "origin/main")
    assert (result.exit_code, "fetch-depth: 0" in result.stderr) == (2, True)
    git(*result.stderr.split("Run `git ")[1].split("`")[0].split())
    assert outcome("--against", "origin/main")[1] >= BROKEN[1]
    assert outcome("--against", "origin/main", "--transitive")[0] == 2


def test_outside_git_and_before_the_first_commit(write):
    shutil.rmtree("../.git")
    assert outcome("--against", "HEAD") == (2, {"no-repository"})
    git("init", "-q")
    assert outcome("--against", "HEAD") == (0, {"contract-added"})


def test_transitive_finds_a_reused_name_across_a_moved_folder(write):
    write(ORDERS, contract_text("object", SHORT, "2.0.0"))
    git("mv", "contracts", "specs")
    write("shop/dbt_project.yml", "name: shop\nvars: {dbt_odcs: {contract_paths: [specs]}}")
    commit()
    write("shop/specs/orders.yaml", contract_text("object", FULL, "2.1.0"))
    assert outcome("--against", "main") == (0, {"column-added"})
    code, rules = outcome("--against", "main", "--transitive")
    assert (code, "column-name-reused" in rules) == (1, True)


def test_a_waived_change_passes_and_is_listed_in_every_format(write):
    waiver = "{rule: column-removed, element: orders.note, reason: Always empty, expires: 2999-01-01}"
    write("shop/dbt_project.yml", f"name: shop\nvars: {{dbt_odcs: {{waivers: [{waiver}]}}}}")
    write(ORDERS, contract_text("object", SHORT, "1.1.0"))
    for format_ in ("text", "json", "github", "markdown"):
        result = diff("--against", "main", "--strict", "--format", format_)
        assert result.exit_code == 0
        assert all(text in result.stdout for text in ("column-removed", "Always empty", "dbt-state-modified"))


INCREMENTAL = "{{ config(materialized='incremental') }} select 1"


def refresh_notes(write, before, after, sql=INCREMENTAL, settings="adapters: [postgres]", version="1.1.0", more=""):
    write("shop/dbt_project.yml", f"name: shop\nvars: {{dbt_odcs: {{{settings}}}}}\n{more}")
    write("shop/models/orders.sql" if sql else "shop/models/other.sql", sql or "")
    write("shop/old.yaml", contract_text("object", f"properties: [{{name: id}}, {before}]"))
    write(ORDERS, contract_text("object", f"properties: [{{name: id}}, {after}]", version))
    found = json.loads(diff("old.yaml", "contracts/orders.yaml", "--format", "json").stdout)["diagnostics"]
    return [each["message"] for each in found if each["rule"] == "full-refresh-needed"]


def typed(name):
    return f"{{name: v, physicalType: '{name}'}}"


WIDENED = typed("numeric(12,2)"), typed("numeric(14,4)")


@pytest.mark.parametrize(
    ("before", "after", "settings", "cause"),
    [
        (*WIDENED, "adapters: [duckdb]", "the data_type of `v` differs"),
        (typed("integer"), typed("text"), "", "the data_type of `v` differs"),
        (typed("text[]"), typed("integer[]"), "", "the data_type of `v` differs"),
        (typed("varchar(5)"), typed("varchar(9)"), "adapters: [postgres]", "the data_type of `v` differs"),
        (typed("varchar(5)"), typed("varchar(9)"), "adapters: [duckdb]", None),
        (typed("integer"), typed("bigint"), "adapters: [snowflake]", None),
        (typed("varchar"), typed("text"), "", None),
        ("", typed("text[]"), "", None),
        (typed("text"), "", "", "`v` is gone"),
        ("{name: v, required: true}", "{name: v}", "", "`v` loses its not_null constraint"),
        ("{name: v, required: true}", "{name: v}", "constraints: false", None),
    ],
)
def test_it_says_when_an_incremental_model_needs_a_full_refresh(write, before, after, settings, cause):
    expected = [f"`orders` is incremental, and will need `--full-refresh`, as {cause}"] * bool(cause)
    assert refresh_notes(write, before, after, settings=settings) == expected


def test_the_project_decides_which_models_need_a_full_refresh(write):
    assert refresh_notes(write, *WIDENED, sql=None)[0].startswith("If `orders` is incremental")
    assert refresh_notes(write, *WIDENED, sql="{{ config(materialized=var('as')) }}")[0].startswith("If")
    assert not refresh_notes(write, *WIDENED, sql="select 1")
    assert not refresh_notes(write, *WIDENED, sql="{{ config(materialized='table') }}")
    assert refresh_notes(write, *WIDENED, sql="select 1", more="models: {shop: {+materialized: incremental}}")
    assert refresh_notes(write, *WIDENED, version="2.0.0")  # a major replaced in place keeps its table
    os.rename("models/orders.sql", "models/orders_v2.sql")
    assert not refresh_notes(write, *WIDENED, sql=None, version="2.0.0")


@pytest.mark.parametrize("format_", ["text", "github", "markdown"])
def test_the_full_refresh_is_in_every_format_and_fails_nothing(write, format_):
    refresh_notes(write, *WIDENED)
    result = diff("old.yaml", "contracts/orders.yaml", "--strict", "--format", format_)
    assert (result.exit_code, "dbt build --full-refresh --select orders.v1" in result.stdout) == (0, True)


def test_json_for_two_files(write):
    write("shop/new.yaml", contract_text("object", "properties: [{name: id, required: true}, {name: note}]", "1.1.0"))
    [verdict] = json.loads(diff("contracts/orders.yaml", "new.yaml", "--format", "json").stdout)["contracts"]
    assert verdict.pop("changes")[0] | {"column": 0, "remedy": ""} == {
        "rule": "required-added",
        "path": "new.yaml",
        "line": 3,
        "column": 0,
        "element": "orders.id",
        "subject": "required",
        "old": "false",
        "new": "true",
        "since": None,
        "breaks": ["data"],
        "needs": "major",
        "fails": True,
        "waiver": None,
        "remedy": "",
    }
    assert verdict == {
        "id": "orders",
        "path": "new.yaml",
        "old_version": "1.0.0",
        "new_version": "1.1.0",
        "needs": "major",
        "fails": True,
        "consumers": [],
        "unaffected": [],
    }


def test_bad_usage(write):
    assert [diff(*arguments).exit_code for arguments in ([], ["a"], ["contracts", "contracts", "--transitive"])] == [
        2
    ] * 3
    assert outcome("dbt_project.yml", "contracts/orders.yaml") == (2, {"not-a-contract"})


def test_a_contracts_text_stays_text(write):
    text = json.dumps("`` x\n::error::boom\r##[error]\n# Title <b>a</b> [l](http://example.com) **b** @team `")
    keys = f"id: {text}, schema: [{{name: {text}, properties: [{{name: {text}, description: %s}}]}}]"
    write("shop/a.yaml", contract_text("contract", keys % "a"))
    write("shop/b.yaml", contract_text("contract", keys % text))
    for format_, expected in (("text", 0), ("markdown", 0), ("github", 2)):
        lines = diff("a.yaml", "b.yaml", "--format", format_).output.splitlines()
        assert sum(line.lstrip().startswith("::") for line in lines) == expected
        assert not any("##[" in line for line in lines)
    blocks = MarkdownIt().parse(diff("a.yaml", "b.yaml", "--format", "markdown").stdout)
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans if "boom" in span.content or "@team" in span.content} == {"code_inline"}
    assert [block.tag for block in blocks if block.type == "heading_open"] == ["h2", "h3"]


def test_an_avro_fault_can_be_waived(write):
    waiver = "{rule: avro-backward, element: orders.id, reason: No topic yet}"
    write("shop/dbt_project.yml", f"name: shop\nvars: {{dbt_odcs: {{compatibility: none, waivers: [{waiver}]}}}}")
    commit()
    assert outcome("--against", "main") == (0, set())
    assert outcome("--against", "main", "--avro", "full") == (0, {"waiver-unused"})
    write(ORDERS, contract_text("object", "properties: [{name: id, required: true}, {name: note}]", "1.1.0"))
    assert outcome("--against", "main", "--avro", "full") == (0, {"required-added", "avro-backward"})


def test_avro_modes(write):
    write("shop/dbt_project.yml", "name: shop\nvars: {dbt_odcs: {compatibility: none}}")
    commit()
    write(ORDERS, contract_text("object", "properties: [{name: id, required: true}, {name: note}]", "1.1.0"))
    assert outcome("--against", "main", "--avro", "FORWARD") == (0, {"required-added"})
    assert outcome("--against", "main", "--avro", "backward") == (1, {"required-added", "avro-backward"})
    commit()
    assert outcome("--against", "main", "--avro", "full") == (0, set())
    assert outcome("--against", "main", "--avro", "full", "--transitive") == (1, {"avro-backward"})


def test_excluding_a_published_contract_removes_it(write):
    write("shop/dbt_project.yml", "name: shop\nvars: {dbt_odcs: {exclude_paths: ['*/orders.yaml']}}\n")
    assert outcome("--against", "main") == (1, {"major-removed-early"})
    commit()
    assert outcome("--against", "HEAD") == (0, {"no-contracts"})
