"""Converts what a contract says about itself: identity, owners, terms and servers."""

from dbt_odcs.odcs.document import Map, Plain, Seq, entries_of, list_of, mapping_of
from dbt_odcs.odcs.legacy.drafts import Draft, convert_links, named_entries, text_of
from dbt_odcs.odcs.legacy.recognition import is_version_2

_RENAMED = {
    "uuid": "id",
    "quantumName": "dataProduct",
    "datasetDomain": "domain",
    "slaDefaultColumn": "slaDefaultElement",
}
_OF_INFO = {"title": "name"} | {key: key for key in ("name", "version", "status", "domain", "tenant", "tags", "links")}
_CHANNELS = {"productDl": "email", "productSlackChannel": "slack", "productFeedbackUrl": "other"}
_ONLY_IN_VERSION_2 = (
    "userConsumptionMode type datasetKind sourcePlatform sourceSystem datasetProject project datasetName driver"
    " driverVersion server database username password schedulerAppName systemInstance"
)


def convert_fundamentals(contract: Draft) -> None:
    document = contract.context.document
    if "dataContractSpecification" in contract.node:
        contract.replace("dataContractSpecification", [])
    contract.rename(_RENAMED)
    if isinstance(contract.get("info"), Map):
        _convert_info(contract)
    if is_version_2(document) or "quantumName" in document:
        _convert_version_2(contract)
    _convert_owners(contract)
    _convert_terms(contract)
    _convert_servers(contract)
    convert_links(contract)
    contract.keep_as_custom(["definitions", "examples"])


def _convert_info(contract: Draft) -> None:
    info = contract.get("info")
    moved = []
    for key, value, at in entries_of(info):
        if key in _OF_INFO and not (key == "title" and ("name" in info or "name" in contract.node)):
            moved.append((_OF_INFO[key], value, at))
        elif key in ("owner", "contact") and key not in contract.node:
            moved.append((key, value, at))
        elif key == "description" and key not in contract.node:
            moved.append((key, value if isinstance(value, Map) else mapping_of(at, purpose=value), at))
        else:
            contract.add_custom(key, value, at)
    contract.replace("info", moved)


def _convert_version_2(contract: Draft) -> None:
    where = contract.node.where
    if contract.text("status").lower() == "current":
        contract.node["status"] = Plain("active")
    if "name" not in contract.node:
        contract.rename({"datasetName": "name"})
    if (system := contract.text("sourceSystem").lower()) and "servers" not in contract.node:
        at = where("sourceSystem")
        server = mapping_of(at, server=system, type=system, host=contract.take("server"))
        if "database" in contract.node:
            server.put("database", contract.take("database"), where("database"))
        contract.append("servers", server, at)
    for key, tool in _CHANNELS.items():
        if channel := contract.take(key):
            contract.append("support", mapping_of(where(key), channel=channel, tool=tool), where(key))
    contract.keep_as_custom(_ONLY_IN_VERSION_2.split())


def _convert_owners(contract: Draft) -> None:
    where = contract.node.where
    if "stakeholders" in contract.node and "team" not in contract.node:
        at = where("stakeholders")
        contract.replace("stakeholders", [("team", mapping_of(at, members=contract.get("stakeholders")), at)])
    if isinstance(contract.get("owner"), str) and "team" not in contract.node:
        contract.replace("owner", [("team", mapping_of(where("owner"), name=contract.get("owner")), where("owner"))])
    contact = contract.get("contact")
    if isinstance(contact, Map) and contact.keys() <= {"name", "url", "email"} and any(contact.values()):
        name, url, email = (contact.get(key) for key in ("name", "url", "email"))
        contract.take("contact")
        if email and isinstance(contract.get("team") or Map(contact.at), Map) and "stakeholders" not in contract.node:
            member = mapping_of(contact.where("email"), username=email, name=name)
            team = Draft(contract.get("team") or Map(contact.at), contract.context)
            team.append("members", member, member.at)
            contract.node.put("team", team.node, contract.node.key_at.get("team", contact.at))
        elif email:
            contract.append("support", mapping_of(contact.at, channel=email, tool="email"), contact.at)
        if url or name:
            contract.append("support", mapping_of(contact.at, channel=name or url, url=url), contact.at)
    contract.keep_as_custom(["owner", "contact", "stakeholders"])


def _convert_terms(contract: Draft) -> None:
    if not isinstance(contract.get("terms"), Map):
        return
    for key, value, at in entries_of(contract.take("terms")):
        if key in ("usage", "limitations") and not isinstance(contract.get("description"), str | Seq):
            contract.put_inside("description", key, value, at)
        else:
            contract.add_custom(f"terms.{key}", value, at)


def _convert_servers(contract: Draft) -> None:
    servers = contract.get("servers")
    if isinstance(servers, Map) and servers and all(isinstance(server, Map) for server in servers.values()):
        contract.mark("servers")
        contract.node["servers"] = list_of(servers.at, named_entries(servers, "server"))
    types = (text_of(server.get("type")).lower() for server, _ in contract.items("servers") if isinstance(server, Map))
    contract.context.server_types = tuple(dict.fromkeys(types))[:20]
