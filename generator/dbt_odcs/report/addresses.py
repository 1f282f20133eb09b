"""A page's address follows from its contract's id and major version alone, so no other contract can move it."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from dbt_odcs.model import Contract

PAGES = "contracts"


def addresses(contracts: Sequence[tuple[str | None, Contract]]) -> list[str]:
    """Returns each contract's address.

    Contracts that share both id and major version are told apart by their project's name and their path.
    """
    copies = Counter((contract.id, contract.version.major) for _, contract in contracts)
    found = []
    for project, contract in contracts:
        is_shared = copies[contract.id, contract.version.major] > 1
        name = f"{contract.id} {project} {contract.path} {contract.at.line}" if is_shared else contract.id
        slug = _slug(contract)
        mark = "" if slug == name else f".{hashlib.sha256(name.encode()).hexdigest()[:12]}"
        found.append(f"{PAGES}/{slug or 'contract'}{mark}-v{contract.version.major}.html")
    return found


def short_address(contract: Contract) -> str | None:
    """The address without the hash that keeps `Orders` apart from `orders`.

    It works only while a single contract has it.
    """
    return f"{PAGES}/{slug}-v{contract.version.major}.html" if (slug := _slug(contract)) else None


def _slug(contract: Contract) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", contract.id.lower())[:80].strip("-")
