import pytest

from dbt_odcs.dbt.user_project.facts import ModelFile
from dbt_odcs.dbt.user_project.jinja import DYNAMIC, blocks_of
from dbt_odcs.model import NodeRef


@pytest.mark.parametrize(
    ("sql", "calls"),
    [
        ("{{ ref('a') }} {{ ref('p', 'b', version='2') }}", [NodeRef("a"), NodeRef("b", "2", None, "p")]),
        ("{{ star(from=source(\n'raw', \"t\",\n)) }}", [NodeRef("t", None, "raw")]),
        ("-- see ref('a')\n{# {{ ref('b') }} #}{% raw %}{{ ref('c') }}{% endraw %} {{ \"ref('d')\" }}", []),
        ("""{{ config(post_hook="analyze {{ ref('a') }}") }}""", [NodeRef("a")]),
        ("{{ ref('stg_' ~ name) }} {{ ref('stg_' ~ 'a') }}", [NodeRef("stg_a")]),
    ],
)
def test_only_real_calls_with_literal_names_are_refs(sql, calls):
    assert ModelFile("m.sql", (), sql).calls == calls


def test_a_python_model_is_read_as_python():
    code = (
        "def model(dbt, _):\n  # dbt.ref('no')\n  dbt.config(packages=f(1), enabled=False)\n  return dbt.ref('a', v=1)"
    )
    file = ModelFile("m.py", (), code)
    assert file.calls == [NodeRef("a", "1")]
    assert file.config == {"materialized": "table", "packages": DYNAMIC, "enabled": False}


def test_a_block_ends_at_its_own_end_tag():
    text = "{# {% macro no() %}{% endmacro %} #}{%- macro a() %}{{ '{% endmacro %}' }}1{% endmacro %}"
    assert [(each.name, each.body) for each in blocks_of(text, "macro")] == [("a", "{{ '{% endmacro %}' }}1")]
