"""Decides which contracts' alerts go to each variable's addresses."""

from dbt_odcs.diagnostics import Diagnostics, suggest
from dbt_odcs.model import Settings
from dbt_odcs.report.health import ContractHealth, ProjectHealth


def watched_by_variable(
    project_health: ProjectHealth, settings: Settings, diagnostics: Diagnostics
) -> dict[str, list[ContractHealth]]:
    """Warns where an alert would reach nobody."""
    watched: dict[str, list[ContractHealth]] = {route.url_env: [] for route in settings.alerts}
    for health in project_health.contracts:
        contract = health.contract
        owner = contract.owner.name if contract.owner else None
        variables = {route.url_env for route in settings.alerts if route.takes(owner)}
        for variable in variables:
            watched[variable].append(health)
        if not variables and health.status in ("fail", "blocked", "error"):
            message = f"`{contract.id}` has an open incident, and no entry of `alerts` takes it"
            hint = f"Add one {f'with `owner: {owner}`, or one ' if owner else ''}without `owner`."
            diagnostics.warn(contract.at, "unrouted-alert", message, hint)
    owners = {each.contract.owner.name for each in project_health.contracts if each.contract.owner}
    for route in (each for each in settings.alerts if each.owner and not any(map(each.takes, owners))):
        message = f"No contract has the owner `{route.owner}`"
        diagnostics.warn(route.at, "unrouted-alert", message, suggest(route.owner or "", owners))
    return watched
