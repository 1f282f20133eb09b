"""Finds the consumers that a promotion would break at once, because their refs have no version."""

from collections.abc import Sequence

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Recorder
from dbt_odcs.changes.comparison.contracts import pair_tables
from dbt_odcs.changes.consumers.impact import Graph, node_name
from dbt_odcs.changes.review import Finding, Review
from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.model import Contract


def check_followers(
    old: Contract, new: Contract, graph: Graph, expectations: Sequence[Contract], diagnostics: Diagnostics
) -> None:
    named = (old.id, old.version.major, True)
    unpinned = [each for each in expectations if each.options.expects == named]
    for before, after in pair_tables(old.tables, new.tables):
        kept = {column.physical_name.lower() for column in after.columns}
        lost = [column for column in before.columns if column.physical_name.lower() not in kept]
        if not lost or before.options.source:
            continue
        recorder = Recorder([], old.id).of_table(before).of_columns(*(column.path for column in lost))
        recorder.add(rulebook.COLUMN_REMOVED, after.at)
        review = Review(old, new, findings=[Finding(recorder.changes[0], rulebook.Bump.MAJOR, True)])
        graph.add_consumers(review)
        # The project's own models can change in the same pull request.
        outside = (each for each in review.consumers if each.node.package != graph.producer)
        readers: list[tuple[Location, str, Sequence[str]]] = [
            (after.at, f"`{node_name(each.node)}`", each.reads)
            for each in outside
            if each.pin is None and not each.source and each.names_columns
        ]
        gone = {column.physical_name.lower() for column in lost}
        for expectation in unpinned:
            for table, _ in pair_tables(expectation.tables, [before]):
                if reads := [column.name for column in table.columns if column.physical_name.lower() in gone]:
                    readers.append((expectation.at, f"`{expectation.name or expectation.id}`", reads))
        for at, who, columns in readers:
            listed = ", ".join(f"`{name}`" for name in columns)
            message = f"{who} refs `{before.name}` with no version and reads {listed}, which {new.version} lacks"
            hint = f"Ask its owner to pin `v={old.version.major}`, and refresh its manifest or expectation."
            diagnostics.error(at, "unpinned-consumer", message, hint)
