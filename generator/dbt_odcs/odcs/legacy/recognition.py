"""Tells contracts, damaged contracts and other YAML apart."""

import re
from difflib import get_close_matches
from pathlib import PurePosixPath

from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.model.names import COMPANION_SUFFIXES
from dbt_odcs.odcs.document import Map, Seq

_API_VERSION = re.compile(r"v?(3(\.[0-9]+)*|2\.[0-9.]+)", re.IGNORECASE)
_NAMED_AS_CONTRACT = re.compile(r"(.*[._-])?(odcs|data[_-]?contract)\.\w+", re.IGNORECASE)
_OWN_KEYS = ("dataContractSpecification", "slaProperties", "quantumName", "datasetDomain", "contractCreatedTs")
COLUMN_KEYS = ("properties", "columns", "fields")
_DAMAGED = "Restore it, or delete it if the contract is gone."


def is_contract(document: object) -> bool:
    if not isinstance(document, Map):
        return False
    kind = document.get("kind")
    kind = re.sub(r"[\s_-]", "", kind.lower()) if isinstance(kind, str) else ""
    if kind == "datacontract" or any(key in document for key in _OWN_KEYS):
        return True
    if is_specification(document) or is_version_2(document):
        return True
    if any(_holds_objects(document[key]) for key in keys_like_schema(document)):
        return True
    if not "datacontract".startswith(kind):
        return False
    version = document.get("apiVersion")
    return isinstance(version, str) and _API_VERSION.fullmatch(version.strip()) is not None


def is_specification(document: Map) -> bool:
    models = document.get("models")
    has_fields = isinstance(models, Map) and any(isinstance(each, Map) and "fields" in each for each in models.values())
    return has_fields or "dataContractSpecification" in document


def is_version_2(document: Map) -> bool:
    tables = document.get("dataset")
    return isinstance(tables, Seq) and any(isinstance(table, Map) and "table" in table for table in tables)


def keys_like_schema(document: Map) -> list[str]:
    return [key for key in document if len(key) < 12 and get_close_matches(key.lower(), ["schema"], cutoff=0.8)]


def report_other(document: object, path: str, diagnostics: Diagnostics) -> None:
    """Reports a file that is not a contract.

    Skipping a damaged contract would end its enforcement, so only a file that is clearly something else gets just a
    note.
    """
    at = document.at if isinstance(document, Map | Seq) else Location(path)
    if path.endswith(COMPANION_SUFFIXES):
        return  # generation reads it
    if document is None:
        diagnostics.error(at, "damaged-contract", "The file is empty", _DAMAGED)
    elif isinstance(document, str):
        diagnostics.error(at, "damaged-contract", "The file holds only text, with no keys", _DAMAGED)
    elif isinstance(document, Seq) and any(map(is_contract, document)):
        hint = "Give each its own file, or separate them with `---`."
        diagnostics.error(at, "damaged-contract", "The file holds a list of contracts", hint)
    elif _NAMED_AS_CONTRACT.fullmatch(PurePosixPath(path).name):
        message = "The file is named as a contract, but has no `kind: DataContract` and no `schema`"
        diagnostics.error(at, "damaged-contract", message, _DAMAGED)
    elif isinstance(document, Map) and _resembles_contract(document):
        message = "Skipped: this looks like part of a contract, but has no `kind: DataContract` and no `schema`"
        diagnostics.warn(at, "damaged-contract", message, "Complete it, or move it out of the contracts' folder.")
    else:
        diagnostics.note(at, "not-a-contract", "Skipped: this is not a data contract")


def _holds_objects(schema: object) -> bool:
    if isinstance(schema, Seq):
        return any(isinstance(entry, Map) for entry in schema)
    entries = [schema, *schema.values()] if isinstance(schema, Map) else []
    return any(isinstance(entry, Map) and isinstance(entry.get(key), Seq) for entry in entries for key in COLUMN_KEYS)


def _resembles_contract(document: Map) -> bool:
    if any(map(is_contract, document.values())):
        return True
    cut_short = document.keys() <= {"apiVersion", "kind", "id", "name", "version", "status"}
    identified = "id" in document and document.keys() & {"version", "status", "info", "schema"}
    return "datacontract".startswith(str(document.get("kind") or "").lower()) and bool(cut_short or identified)
