"""Recognises a contract by its shape, and brings older shapes to that of ODCS 3."""

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.odcs.document import Map
from dbt_odcs.odcs.legacy.drafts import Draft, Upgrade
from dbt_odcs.odcs.legacy.fundamentals import convert_fundamentals
from dbt_odcs.odcs.legacy.objects import convert_objects
from dbt_odcs.odcs.legacy.recognition import is_contract, is_specification, is_version_2
from dbt_odcs.odcs.legacy.service_levels import convert_service_levels

__all__ = ["is_contract", "upgrade"]


def upgrade(document: Map, diagnostics: Diagnostics) -> Map:
    """Goes key by key, so a file that mixes formats works too. Every node keeps the place where it was written.

    `document` is left as it is. Raises CannotProceed where `$ref`s expand past the limits.
    """
    context = Upgrade(document, diagnostics, is_specification(document))
    contract = Draft(document, context)
    convert_fundamentals(contract)
    convert_service_levels(contract)
    convert_objects(contract)
    if not context.older_keys:
        return document
    first = min(context.older_keys.values())
    if context.is_specification or is_version_2(document):
        message = f"This is {'the Data Contract Specification' if context.is_specification else 'ODCS 2'}, not ODCS 3"
        contract.label(first)
    else:
        keys = sorted(context.older_keys, key=context.older_keys.__getitem__)
        listed = ", ".join(f"`{key}`" for key in keys[:8]) + (" and more" if len(keys) > 8 else "")
        message = f"ODCS 3 has another name, place or shape for {listed}"
    hint = "It is read as if it were ODCS 3. `dbt-odcs migrate` rewrites the file."
    diagnostics.warn(first, "older-format", message, hint)
    return contract.node
