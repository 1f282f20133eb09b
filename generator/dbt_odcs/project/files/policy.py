"""Reads the file of `diff --policy`."""

from pathlib import Path

from dbt_odcs.changes.criteria import Policy
from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.odcs.document import Map, parse_documents
from dbt_odcs.odcs.fields import Fields
from dbt_odcs.odcs.options import COMPATIBILITY, ON_VIOLATION
from dbt_odcs.project.files.contracts import read_bounded, relative


def read_policy(file: Path, base: Path, diagnostics: Diagnostics) -> Policy:
    at = Location(relative(file, base))
    documents = parse_documents(read_bounded(file), at.path)
    if len(documents) != 1 or not isinstance(documents[0], Map):
        diagnostics.error(at, "invalid-value", "A policy is one mapping", "Write keys such as `compatibility: full`.")
        return Policy()
    fields = Fields(documents[0], diagnostics)
    read = {
        "compatibility": fields.choice("compatibility", COMPATIBILITY),
        "deprecation_window_days": fields.count("deprecation_window_days"),
        "on_violation": fields.choice("on_violation", ON_VIOLATION),
        "targets": fields.names("targets"),
        "waivers": fields.choice("waivers", ("allowed", "expiring", "none")),
        "tolerances": fields.choice("tolerances", ("allowed", "none")),
    }
    fields.reject_unknown(read, "policy key")
    return Policy(at=at, **{key: value for key, value in read.items() if value})  # type: ignore[arg-type]
