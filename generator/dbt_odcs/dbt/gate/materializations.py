"""The macro file through which gated models are staged. dbt takes an override of its materializations only from the
root project, so the package cannot bring it."""

import posixpath
from collections.abc import Sequence

from dbt_odcs.dbt.syntax.escaping import MARK
from dbt_odcs.dbt.user_project.facts import MACRO_FILE, Materialization, ProjectFacts
from dbt_odcs.dialects import Dialect

_HEADER = f"""-- {MARK}. Do not edit. Change the contracts and run generate-dbt.
-- A model with `on_violation: block` or `quarantine` is audited before dbt's own materialization publishes it.
-- Any other model goes straight to that materialization.
"""


def macro_file(dialects: Sequence[Dialect], facts: ProjectFacts) -> dict[str, str]:
    """It leaves out what the project overrides itself, which one of ours would hide."""
    blocks = [
        _override(kind, dialect)
        for dialect in dialects
        for kind in ("table", "incremental")
        if not _own_override(kind, dialect, facts)
    ]
    return {posixpath.join(facts.macro_path, MACRO_FILE): _HEADER + "".join(blocks)} if blocks else {}


def line_to_add(kind: str, dialect: Dialect, facts: ProjectFacts) -> str | None:
    """What the project's own override lacks, if it has one, to stage a gated model."""
    own = _own_override(kind, dialect, facts)
    if own is None or own.publishes:
        return None
    call = f"{{{{ return(dbt_odcs.publish(materialization_{kind}_{own.adapter})) }}}}"
    return f"Add this as its first line, in {own.path}: {{% if dbt_odcs.needs_stage() %}}{call}{{% endif %}}"


def _own_override(kind: str, dialect: Dialect, facts: ProjectFacts) -> Materialization | None:
    """An adapter's own materialization wins over a project's `default` one."""
    adapters = [dialect.name] if kind in dialect.materializations else [dialect.name, "default"]
    return next((own for name in adapters for own in facts.materializations if own[:2] == (kind, name)), None)


def _override(kind: str, dialect: Dialect) -> str:
    owner = dialect.name if kind in dialect.materializations else "default"
    languages = ["sql", "python"] if dialect.runs_python else ["sql"]
    return (
        f"\n{{% materialization {kind}, adapter='{dialect.name}', supported_languages={languages} %}}\n"
        f"  {{{{ return(dbt_odcs.publish(dbt.materialization_{kind}_{owner})) }}}}\n"
        "{% endmaterialization %}\n"
    )
