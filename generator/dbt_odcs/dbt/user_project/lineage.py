"""Which models read which, by the refs in their SQL."""

from collections.abc import Callable, Sequence

from dbt_odcs.dbt.user_project.facts import ModelFile


class Lineage:
    """Walks each file once. Its ancestors are the bits of one integer, so that a long chain stays cheap."""

    def __init__(self, files_of: Callable[[str, str | None], Sequence[ModelFile]]) -> None:
        self._files_of = files_of
        self._bits: dict[str, int] = {}  # by the path of a file, or the name of a node
        self._ancestors: dict[str, int] = {}  # by path

    def reads(self, name: str, version: str | None, path_or_name: str) -> bool:
        """Whether that file or node is upstream of the ref."""
        return any(self._above(file) & self._bit(path_or_name) for file in self._files_of(name, version))

    def _bit(self, key: str) -> int:
        return 1 << self._bits.setdefault(key, len(self._bits))

    def _above(self, start: ModelFile) -> int:
        waiting = [(start, False)]
        while waiting:
            file, parents_are_done = waiting.pop()
            if not parents_are_done and file.path in self._ancestors:
                continue
            parents = [parent for ref in file.refs for parent in self._files_of(*ref)]
            if parents_are_done:
                for parent in parents:
                    self._ancestors[file.path] |= self._bit(parent.path) | self._ancestors[parent.path]
            else:
                self._ancestors[file.path] = sum({self._bit(name) for name, _ in file.refs})
                waiting += [(file, True), *((parent, False) for parent in parents)]
        return self._ancestors[start.path]
