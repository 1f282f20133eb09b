"""From the bytes of a file to its contracts."""

from typing import NamedTuple

from dbt_odcs.diagnostics import CannotProceed, Diagnostics
from dbt_odcs.model import Contract
from dbt_odcs.odcs.contracts import read_contract
from dbt_odcs.odcs.document import Map, parse_documents
from dbt_odcs.odcs.legacy import is_contract, upgrade
from dbt_odcs.odcs.legacy.recognition import keys_like_schema, report_other


class Loaded(NamedTuple):
    contract: Contract
    document: Map  # in the shape of ODCS 3
    original: Map  # as it was written


def load(content: bytes | str, path: str, diagnostics: Diagnostics) -> list[Loaded]:
    found = []
    try:
        documents = [document for document in parse_documents(content, path) if document is not None]
        for document in documents or [None]:
            if isinstance(document, Map) and is_contract(document):
                found.append(load_document(document, diagnostics))
            else:
                report_other(document, path, diagnostics)
    except CannotProceed as failure:
        diagnostics.extend(failure.diagnostics)
        return []
    return found


def load_document(original: Map, diagnostics: Diagnostics) -> Loaded:
    """Raises CannotProceed for input past the limits."""
    document = upgrade(original, diagnostics)
    if not any(document.get("schema") or ()):
        _report_no_objects(document, diagnostics)
    return Loaded(read_contract(document, diagnostics), document, original)


def _report_no_objects(document: Map, diagnostics: Diagnostics) -> None:
    """The standard allows a contract without objects, but a file that was cut short looks the same."""
    hint = "List the objects under `schema`."
    misspelt = [key for key in keys_like_schema(document) if key != "schema"]
    empty = [key for key in ("schema", "models", "dataset") if key in document and document[key] in (None, "", [None])]
    if misspelt:
        message = f"The contract has `{misspelt[0]}` but no `schema`, so nothing would be enforced"
        diagnostics.error(document.where(misspelt[0]), "damaged-contract", message, "Did you mean `schema`?")
    elif empty:
        diagnostics.error(document.where(empty[0]), "damaged-contract", f"`{empty[0]}` is empty", hint)
    else:
        message = "The contract has no objects, so nothing is enforced"
        diagnostics.warn(document.where("schema"), "no-objects", message, hint)
