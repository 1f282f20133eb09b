from collections import OrderedDict

import pytest

from dbt_odcs.changes.comparison.enforcement import compare_project
from dbt_odcs.changes.criteria import Criteria, Side
from dbt_odcs.model import Settings
from rule_fixtures import contract_text, findings, read

MASKING = {"restricted": {"policy_tags": ["a"]}, "pii": {"policy_tags": ["b"]}}
SECRET = "classification: restricted"


def options(text):
    return f"customProperties: [{{property: dbt, value: {{{text}}}}}]"


def rules(old, new):
    found = findings([read(old)], [read(new.replace("1.0.0", "1.1.0"))], masking=MASKING)
    return {finding.change.rule.id for finding in found} - {"version-not-bumped", "metadata-changed"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (SECRET, "classification: secret", {"guard-weakened"}),  # higher, but `masking` has nothing for it
        ("classification: confidential", SECRET, set()),
        (SECRET, f"{SECRET}, {options('config: {policy_tags: []}')}", {"guard-weakened"}),
        (options("config: {policy_tags: [c]}"), "", {"guard-weakened"}),
        ("", options("config: {policy_tags: [c]}"), set()),
        (options("config: {tags: [phi]}"), "", {"classification-lowered"}),
        (SECRET, f"{SECRET}, {options('mask: hash')}", {"guard-weakened"}),
    ],
)
def test_a_column_that_loses_its_mask(before, after, expected):
    assert rules(contract_text("property", before), contract_text("property", after)) == expected


def granted(access, option="grant_roles: true"):
    return f"roles: [{{role: analyst, access: {access}}}], {options(option)}"


@pytest.mark.parametrize(
    ("before", "after", "if_sensitive", "otherwise"),
    [
        (granted("masked"), granted("read"), {"guard-weakened"}, set()),
        (granted("masked", ""), granted("write"), {"guard-weakened"}, set()),
        (granted("masked", ""), granted("read", ""), set(), set()),
        (granted("read", ""), granted("read"), set(), set()),
        (granted("read"), granted("masked"), {"access-narrowed"}, {"access-narrowed"}),
        (granted("read"), granted("read", ""), {"guard-weakened"}, {"guard-weakened"}),
        ("", options("config: {grants: {select: [public]}}"), {"guard-weakened"}, set()),
        ("", options("config: {materialized: view}"), {"guard-weakened"}, set()),
        ("", options("masked_view: true"), set(), set()),
        (options("masked_view: true"), "", {"object-removed"}, {"object-removed"}),
    ],
)
def test_a_table_that_gains_readers(before, after, if_sensitive, otherwise):
    for keys, expected in ((SECRET, if_sensitive), ("", otherwise)):
        assert rules(*(contract_text("property", keys, extra=each) for each in (before, after))) == expected


@pytest.mark.parametrize(
    ("after", "is_weaker"),
    [
        ({"masking": {**MASKING, "phi": {"masking_policy": "c"}}}, False),
        ({"masking": {"restricted": MASKING["restricted"]}}, True),
        ({"masking": {**MASKING, "pii": {"policy_tags": ["c"]}}}, True),
        ({"masking": OrderedDict(reversed(MASKING.items()))}, True),
        ({"hash_key_table": "public.key"}, True),
        ({"sensitive": ("pii",)}, True),
    ],
)
def test_a_setting_that_hides_less(after, is_weaker):
    before = {"masking": OrderedDict(MASKING), "hash_key_table": "secrets.key"}
    terms = Criteria(Side(Settings(**before)), Side(Settings(**before | after)))
    assert [change.rule.id for change in compare_project(terms)] == ["guard-weakened"] * is_weaker
