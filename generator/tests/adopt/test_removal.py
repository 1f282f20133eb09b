import pytest

from dbt_odcs.adopt.removal import PropertiesFile
from dbt_odcs.diagnostics import CannotProceed, Location

A = (None, "a")
CASES = {
    "among others": (
        "version: 2\nmodels:\n  - name:   z   # odd\n\n  - name: a\n    columns:\n    - name: id\n\n  - {name: 'b'}\n",
        "version: 2\nmodels:\n  - name:   z   # odd\n\n  - {name: 'b'}\n",
    ),
    "comments stay": (
        "models:\n# above\n- name: a # beside\n  # inside\n  description: |\n    # text\n  # below\n- name: b\n",
        "models:\n# above\n# beside\n  # inside\n  # below\n- name: b\n",
    ),
    "a comment must not join a block of text": (
        "models:\n- name: b\n  description: |\n    text\n- name: a\n  columns:\n      # deep\n      - name: id\n",
        "models:\n- name: b\n  description: |\n    text\n# deep\n",
    ),
    "no last line end": ("models:\n- name: b\n- name: a\n  description: >\n    x", "models:\n- name: b\n"),
    "dash on its own line": ("models:\n  -\n    name: a\n  -\n    name: b\n", "models:\n  -\n    name: b\n"),
    "ends with an empty value": ("models:\n- name: a\n  columns:\n- name: b\n", "models:\n- name: b\n"),
    "other scripts": (
        "models: [{name: b, description: 注文😀}, {name: a, description: é}, {name: c}]\n",
        "models: [{name: b, description: 注文😀}, {name: c}]\n",
    ),
    "last in flow style": ("{models: [{name: b}, {name: a}]}", "{models: [{name: b}]}"),
    "comments in flow style": (
        "models: [\n  {name: a, # one\n   meta: {}} # two, three\n  , {name: b}]\n",
        "models: [\n   # one\n   # two, three\n  {name: b}]\n",
    ),
    "only another section is left": ("models:\n- name: a\nseeds:\n- name: s\n", "models: []\nseeds:\n- name: s\n"),
    "only a comment is left": ("---\nmodels: # ours\n  - name: a\n", "# ours\n"),
    "nothing is left": ("version: 2\n\nmodels:\n  - name: a\n    description: '# x'\n", None),
    "an alias is the entry": ("x: &a {name: a}\nmodels:\n- *a\n- name: b\n", "x: &a {name: a}\nmodels:\n- name: b\n"),
    "anchors that others use": (
        "models:\n- name: a\n  meta: &m {since: &d 2024-01-01, k: &n 1}\n- name: b\n  meta: {<<: *m, n: *n}\n",
        'anchors:\n  - &m {"since": "2024-01-01", "k": 1}\n  - &n 1\nmodels:\n- name: b\n  meta: {<<: *m, n: *n}\n',
    ),
    "the file has anchors already": (
        "anchors:\n- &x 1\nmodels:\n- &a\n  name: a\n  meta: {x: *x}\n- <<: *a\n  name: b\n",
        'anchors:\n- &a {"name": "a", "meta": {"x": 1}}\n- &x 1\nmodels:\n- <<: *a\n  name: b\n',
    ),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_entry_goes(case, bom, newline):
    before, after = (text and bom + text.replace("\n", newline) for text in CASES[case])
    assert PropertiesFile("schema.yml", before).without({A}) == after


def test_a_source_outlives_its_last_table():
    text = (
        "sources:\n  - name: raw\n    tables:\n      - name: a\n      - name: b\n    schema: x\nmodels:\n  - name: a\n"
    )
    after = PropertiesFile("schema.yml", text).without({("raw", "a"), ("raw", "b")})
    assert after == "sources:\n  - name: raw\n    tables: []\n    schema: x\nmodels:\n  - name: a\n"


@pytest.mark.parametrize("source", ["one", "two"])
@pytest.mark.parametrize("second", ["- {name: two, tables: *t}", "- {<<: *s, name: two}"])
def test_a_list_that_two_sources_share_is_refused(source, second):
    text = f"sources:\n- &s\n  name: one\n  tables: &t\n  - name: a\n  - name: b\n{second}\n"
    with pytest.raises(CannotProceed) as failure:
        PropertiesFile("schema.yml", text).without({(source, "a")})
    assert failure.value.diagnostics[0].rule == "entangled-entry"


def test_an_entry_is_read_as_dbt_reads_it():
    file = PropertiesFile("schema.yml", "x: &x {config: {enabled: yes}}\nmodels:\n- {<<: *x, name: a}\n")
    assert file.find(A, Location("schema.yml")).data == {"name": "a", "config": {"enabled": True}}
