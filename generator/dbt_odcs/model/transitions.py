"""The moves that a published value may make."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dbt_odcs.diagnostics import Location


@dataclass(frozen=True, slots=True)
class Transitions:
    arrows: tuple[tuple[str, tuple[str, ...]], ...]  # from a value to the next ones, as written
    locations: Mapping[str, Location] = field(default_factory=dict, compare=False)  # where each value is first named

    def reachable(self) -> dict[str, list[str]]:
        """For each value that can move, all those that it may become. A row can take several steps between builds."""
        arrows, found = dict(self.arrows), {}
        for start in arrows:
            path = [start]
            for value in path:
                path += [each for each in arrows.get(value, ()) if each not in path]
            found[start] = path[1:]
        return {start: ends for start, ends in found.items() if ends}

    def moves(self) -> set[tuple[str, str]]:
        return {(start, end) for start, ends in self.reachable().items() for end in ends}

    def __str__(self) -> str:
        return "; ".join(f"{start} to {' or '.join(ends)}" for start, ends in self.arrows if ends) or "no move"
