"""Which nodes a node is built from, by the literal `ref()` and `source()` calls in the project's SQL."""

import re
from collections import defaultdict
from collections.abc import Iterable

from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.dbt.user_project.jinja import calls_of, node_refs

Key = tuple[str | None, str]  # a source's name, if any, and the node's


class Dependencies:
    """All the versions of a model count as one node."""

    def __init__(self, facts: ProjectFacts, files_of_models: Iterable[tuple[str, str]]) -> None:
        """`files_of_models` pairs a SQL file's stem with its model's name, where a contract gives one."""
        names = dict(files_of_models)
        self._parents: dict[Key, set[Key]] = defaultdict(set)
        for stem, file in facts.model_files.items():
            for name in {names.get(stem, stem), names.get(stem, re.sub(r"_v\d+$", "", stem))}:
                self._parents[None, name].update((call.source, call.name) for call in file.calls)
        for name, other in facts.seeds_and_snapshots.items():
            self._parents[None, name].update((call.source, call.name) for call in node_refs(calls_of(other.sql)))
        self._ancestors: dict[Key, set[Key]] = {}

    def ancestors(self, key: Key) -> set[Key]:
        if key not in self._ancestors:
            found, waiting = {key}, [key]
            while waiting:
                parents = self._parents.get(waiting.pop(), set()) - found
                found |= parents
                waiting += parents
            self._ancestors[key] = found - {key}
        return self._ancestors[key]
