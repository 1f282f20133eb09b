"""Tells whether a contract's reference names something that the dbt project has."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.model import Reference
from dbt_odcs.project.files.root import Project

if TYPE_CHECKING:
    from dbt_odcs.dbt.user_project.facts import ProjectFacts


def node_finder(project: Project | None) -> Callable[[Reference], bool]:
    """The project's files are read at the first question, as most runs ask none."""

    @cache
    def facts() -> "ProjectFacts":
        from dbt_odcs.project.files.dbt_files import read_facts

        assert project is not None
        return read_facts(project, Diagnostics())

    def is_dbt_node(to: Reference) -> bool:
        if project is None or to.file or to.by_id or not to.properties:
            return False
        return facts().has_node(to.table) or (to.table, to.properties[0]) in facts().described_tables

    return is_dbt_node
