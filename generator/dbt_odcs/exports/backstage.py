"""A Backstage API entity and a TechDocs site for each major version of a contract."""

import re
import zlib
from collections.abc import Iterator
from typing import Any

from dbt_odcs.exports.job import Job
from dbt_odcs.exports.ledger import NOT_EXPORTED
from dbt_odcs.exports.names import Namespace, words
from dbt_odcs.exports.techdocs import index_page, inert, object_page
from dbt_odcs.exports.text import one_line, present, yaml_text
from dbt_odcs.model import Contract, Status

_API_VERSION = "backstage.io/v1alpha1"
_CATALOG_FILE = "catalog-info.yaml"
_LONGEST_NAME = 63
_LIFECYCLES = {Status.ACTIVE: "production", Status.DEPRECATED: "deprecated", Status.RETIRED: "retired"}
_WEB_ADDRESS = re.compile(r"(?:https?://[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*(?::[0-9]{1,4})?(?:[/?#]\S*)?|mailto:\S+)")
_UUID = re.compile(r"(?i).*[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def location(job: Job) -> dict[str, str]:
    """The one file to register. It names no contract, so it stays correct when only some contracts are exported."""
    entity = {
        "apiVersion": _API_VERSION,
        "kind": "Location",
        "metadata": {"name": _slug(f"{job.project_name} data contracts")},
        "spec": {"targets": [f"./*/{_CATALOG_FILE}"]},
    }
    return {_CATALOG_FILE: yaml_text(job.header(_CATALOG_FILE, None), entity)}


def export(job: Job, contract: Contract) -> dict[str, str]:
    label = contract.id
    if _UUID.fullmatch(label):  # people cannot tell entities apart by such an id
        label = f"{contract.name or (contract.tables[0].name if contract.tables else '')} {label[-36:-28]}"
    name = _slug(label, f"-v{contract.version.major}")
    title = one_line(f"{contract.name or label} v{contract.version.major}")
    source = job.sources[contract.path]
    free = Namespace(["index", "readme"], separator="-")
    pages = [(table, f"{free.claim(_slug(table.name))}.md") for table in contract.tables]
    site = {
        "site_name": _tab_title(title),
        "nav": [{"Overview": "index.md"}, *({_tab_title(table.name): page} for table, page in pages)],
        "plugins": ["techdocs-core"],
    }
    files = {}
    for file, data in ((_CATALOG_FILE, _entity(job, contract, name, title)), ("mkdocs.yml", site)):
        files[f"{name}/{file}"] = yaml_text(job.header(f"{name}/{file}", contract), data)
    texts = {"index.md": index_page(contract, title, source.path, pages)}
    texts |= {page: object_page(contract, table) for table, page in pages}
    for page, blocks in texts.items():
        path = f"{name}/docs/{page}"
        files[path] = "\n\n".join([*blocks, f"<!-- {job.header(path, contract)} -->"]) + "\n"
    path = f"{name}/docs/contract.txt"
    return files | {path: f"# {job.header(path, contract)}\n{source.text}"}


def _tab_title(text: str) -> str:
    """Makes a title safe for the theme, which puts it into HTML as it is and undoes any escaping."""
    return one_line(re.sub('[<>&"]', " ", text)) or "-"


def _slug(text: str, suffix: str = "") -> str:
    slug, room = "-".join(words(text)) or "x", _LONGEST_NAME - len(suffix)
    if len(slug) > room:
        slug = f"{slug[: room - 9].rstrip('-')}-{zlib.crc32(slug.encode()):08x}"
    return slug + suffix


def _entity(job: Job, contract: Contract, name: str, title: str) -> dict[str, Any]:
    source = job.sources[contract.path]
    annotations = {
        "backstage.io/techdocs-ref": "dir:.",
        "dbt-odcs/contract": source.path,
        "dbt-odcs/contract-id": contract.id,
        "dbt-odcs/contract-version": str(contract.version),
    }
    metadata = present(
        name=name,
        title=title,
        description=inert(contract.description),  # Backstage shows it as Markdown
        tags=list(dict.fromkeys(_slug(tag.lower()) for tag in contract.tags)),
        annotations=annotations,
        links=list(_links(job, contract)),
    )
    spec = {
        "type": "odcs",
        "lifecycle": _LIFECYCLES.get(contract.status, "experimental"),
        "owner": _owner(job, contract),
        "definition": source.text,
    }
    return {"apiVersion": _API_VERSION, "kind": "API", "metadata": metadata, "spec": spec}


def _owner(job: Job, contract: Contract) -> str:
    if contract.owner is None:
        message = "The contract names no team, so its Backstage owner is `unknown`"
        job.diagnostics.warn(contract.at, "no-owner", message, "Add `team: {name: ...}`.")
        return "unknown"
    name = contract.owner.name
    prefix, name = ("user:", name.split("@")[0]) if name == contract.owner.email else ("", name)
    is_reference = re.fullmatch(r"((user|group):)?([a-z0-9-]+/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?", name, re.ASCII)
    return prefix + (name if is_reference else _slug(name.lower()))


def _links(job: Job, contract: Contract) -> Iterator[dict[str, str]]:
    definitions = attribute.value if (attribute := contract.attributes.get("authoritativeDefinitions")) else None
    listed = [each for each in definitions if isinstance(each, dict)] if isinstance(definitions, list) else []
    for keyword, entries in (("authoritativeDefinitions", listed), ("support", contract.support)):
        for entry in entries:
            url, title = str(entry.get("url") or ""), one_line(str(entry.get("channel") or entry.get("type") or ""))
            if _WEB_ADDRESS.fullmatch(url):
                yield present(url=url, title="Data contract" if title.lower().startswith("canonical") else title)
            elif url:
                message = f"The backstage export lacks the link `{url}`: it is not a full web or mail address"
                job.diagnostics.warn(contract.where(keyword), NOT_EXPORTED, message)
