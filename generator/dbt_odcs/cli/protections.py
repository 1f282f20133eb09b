"""The part of `explain` that lists the classified columns."""

from collections.abc import Sequence

from dbt_odcs.cli.invocation import Invocation
from dbt_odcs.dbt.outcomes.protections import Protection


def list_protections(run: Invocation, protections: Sequence[Protection]) -> None:
    run.data["classified_columns"] = [
        {
            "contract": each.node.contract.id,
            "version": str(each.node.contract.version),
            "node": str(each.node.ref),
            "column": each.column.physical_name,
            "classification": each.label,
            "sensitive": each.is_sensitive,
            "protected": bool(each.means),
            "by": list(each.means),
            "open_on": list(each.open_on),
        }
        for each in protections
    ]
    if not protections:
        return
    run.say("Classified columns")
    names = [f"{each.node.ref}.{each.column.physical_name} ({each.node.contract.version})" for each in protections]
    width = min(48, max(map(len, names)))
    for name, each in zip(names, protections, strict=True):
        run.say(" ".join(f"  {name:<{width}}  {each.label}: {_summary(each)}".splitlines()))
    run.say("")


def _summary(protection: Protection) -> str:
    if protection.means:
        gap = f"; whoever reads the table on {', '.join(protection.open_on)} sees it" if protection.open_on else ""
        return f"protected by {' and '.join(protection.means)}{gap}"
    if not protection.is_sensitive:
        return "not protected, as the setting `sensitive` does not name it"
    return "not protected in the warehouse, only kept out of messages; see `masking`, `masked_view` and `grant_roles`"
