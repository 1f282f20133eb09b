"""Rewrites servers in the terms of ODCS 3.2."""

from dbt_odcs.migrate.standard import definition, shape_of
from dbt_odcs.odcs.document import Map, Plain, list_of
from dbt_odcs.odcs.legacy.drafts import Draft

# They say where a source's tables are, so they must not become custom properties.
_PLACE_KEYS = ("catalog", "database", "project", "schema", "dataset")
_DEFAULT_PORTS = {"postgres": 5432, "postgresql": 5432, "mysql": 3306, "oracle": 1521, "vertica": 5433}


def restate_server(server: Draft) -> None:
    at, type_ = server.node.where("type"), server.text("type").lower()
    if not server.text("server"):
        server.lead_with([("server", server.text("name") or server.text("environment") or type_ or "default", at)])
    if roles := server.items("roles"):
        server.node["roles"] = list_of(
            getattr(server.get("roles"), "at", at), ((_role(role, server), where) for role, where in roles)
        )
    shape = shape_of(definition("Server"), {"type": type_})
    missing = {key for key in shape.required if server.get(key) is None}
    if missing == {"port"} and type_ in _DEFAULT_PORTS:
        server.put(missing.pop(), Plain(_DEFAULT_PORTS[type_]), at)
    is_known = type_ in shape_of(shape.keys["type"], type_).choices
    if not (is_known and not missing and all(key in shape.keys for key in _PLACE_KEYS if server.get(key))):
        # Only a custom server may lack, say, its host. Its type still guides how types are read.
        if type_:
            server.add_custom("customType", server.get("type"), at)
        server.node.put("type", Plain("custom"), at)
    elif server.get("type") != type_:
        server.node["type"] = Plain(type_)


def _role(node: object, server: Draft) -> object:
    if not isinstance(node, Map) or "role" in node:
        return node
    role = Draft(node, server.context)
    role.rename({"name": "role"})
    return role.node
