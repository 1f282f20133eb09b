"""The systems that `new_project` can make a project on, and the order in which a parallel run meets them."""

import pytest

ENGINES = ("trino", "spark")
DELTA = "trino-delta"  # the same server as `trino`, whose tables are Iceberg's
CLOUDS = ("bigquery", "snowflake", "databricks", "redshift")  # each a real adapter on a stand-in
RELEASES = ("dbt-1.9", "dbt-1.12", "dbt-v2")  # each on DuckDB
PLATFORM = "dbt-platform"  # the tests' own dbt-core on DuckDB, with the version that the dbt platform gives macros


def on(*systems):
    """Parameters for a test or fixture. One that needs an environment of its own is marked `extended`."""
    return [
        pytest.param(name, marks=[pytest.mark.extended, pytest.mark.system(name.replace(DELTA, "trino"))])
        if name in (*ENGINES, DELTA, *CLOUDS, *RELEASES)
        else name
        for name in systems
    ]


def schedule(items):
    """One worker runs a whole group, so a server or a module's fixture starts once. The longest groups go first."""
    groups = {}
    for item in items:
        system = item.get_closest_marker("system")
        adapter = item.callspec.params.get("adapter", "") if hasattr(item, "callspec") else ""
        group = system.args[0] if system else f"{item.path.parent.name}.{item.path.stem}.{adapter}"
        item.add_marker(pytest.mark.xdist_group(group))
        groups.setdefault(group, []).append(item)

    def rank(group):
        is_unit = "integration_tests" not in groups[group][0].path.parts
        return group not in ENGINES + CLOUDS, is_unit

    items[:] = [item for group in sorted(groups, key=rank) for item in groups[group]]
