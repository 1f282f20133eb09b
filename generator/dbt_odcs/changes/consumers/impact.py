"""Finds the models and exposures that a contract's changes would break."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import dbt_name
from dbt_odcs.changes.lineage.column_usage import Usage, column_usage
from dbt_odcs.changes.review import Consumer, Review
from dbt_odcs.model import ColumnPath, Status, Table
from dbt_odcs.model.manifest import Manifest, ManifestNode, folded, node_names

_CONSUMER_KINDS = ("model", "snapshot", "exposure")
_ENDINGS = (rulebook.MAJOR_REMOVED_EARLY, rulebook.MAJOR_REPLACED, rulebook.CONTRACT_REMOVED)
Columns = frozenset[str] | None  # top-level names in lower case; None for the whole object


def broken_tables(review: Review) -> list[tuple[Table, Columns]]:
    """The objects, as they were, whose readers are affected."""
    broken: dict[str, Columns] = {}
    tables = review.old.tables if review.old else ()
    for change in (finding.change for finding in review.findings):
        retired = change.rule is rulebook.STATUS_CHANGED and change.new == Status.RETIRED.value
        is_ending = change.rule in _ENDINGS or retired or (change.table and change.rule is rulebook.END_DATE_ADDED)
        if rulebook.READERS in change.rule.breaks or change.rule.cautions_readers or is_ending:
            for table in [change.table] if change.table else tables:
                known = broken.get(table.name, frozenset())
                names = {path[0].lower() for path in change.columns}
                broken[table.name] = known | names if names and known is not None else None
    return [(table, broken[table.name]) for table in tables if table.name in broken]


class Graph:
    """The nodes of several projects, joined where one refs another."""

    def __init__(self, producer: str | None, manifests: Sequence[Manifest]) -> None:
        """`producer` is the name of the project that builds the contracted models, where that is known."""
        self.producer = producer
        self.nodes: dict[str, ManifestNode] = {}
        self.adapters: dict[str, str] = {}
        self.projects = {manifest.project for manifest in manifests}
        for manifest in manifests:
            for node in manifest.nodes.values():
                # Another project's manifest has only a stub of the node.
                if node.package == manifest.project or node.unique_id not in self.nodes:
                    self.nodes[node.unique_id], self.adapters[node.unique_id] = node, manifest.adapter
        self._by_name: dict[str, list[ManifestNode]] = defaultdict(list)
        self._sources: dict[str, list[ManifestNode]] = defaultdict(list)  # by their table's name, in lower case
        for node in self.nodes.values():
            self._by_name[folded(node.name)].append(node)
            if node.kind == "source":
                self._sources[(node.identifier or "").lower()].append(node)
        self.sources = [node for node in self.nodes.values() if node.kind == "source"]
        self.children: dict[str, list[ManifestNode]] = defaultdict(list)
        self.pinned: dict[str, list[ManifestNode]] = defaultdict(list)  # hand-written tests and analyses
        for node in sorted(self.nodes.values(), key=lambda node: node.unique_id):
            is_own_test = node.path.endswith(".generated.yml") and producer in (None, node.package)
            if node.kind in ("test", "analysis") and any(ref.version for ref in node.refs) and not is_own_test:
                for parent in dict.fromkeys(node.depends_on):
                    self.pinned[parent].append(node)
            for parent in dict.fromkeys(node.depends_on) if node.kind in _CONSUMER_KINDS else ():
                self.children[parent].append(node)

    def add_consumers(self, review: Review) -> None:
        majors = [str(contract.version.major) for contract in (review.old, review.new) if contract]
        for table, columns in broken_tables(review):
            found: dict[str, Consumer] = {}
            for consumer in self.downstream(table, columns, majors, review.unaffected):
                known = found.get(consumer.node.unique_id)
                if known is None or (known.doubt and not consumer.doubt):
                    found[consumer.node.unique_id] = consumer
            review.consumers += found.values()
        listed = {consumer.node.unique_id for consumer in review.consumers}
        spared = {node.unique_id: node for node in review.unaffected if node.unique_id not in listed}
        review.unaffected = list(spared.values())

    def readers_of(self, table: Table, major: int, path: ColumnPath) -> list[Consumer]:
        """The nodes that read a column, or with an empty path the object, from the table itself."""
        columns = frozenset({path[0].lower()}) if path else None
        found = self.downstream(table, columns, [str(major)], [])
        return list(
            {each.node.unique_id: each for each in found if each.through is None or each.names_columns}.values()
        )

    def downstream(
        self, table: Table, columns: Columns, majors: list[str], unaffected: list[ManifestNode]
    ) -> Iterator[Consumer]:
        model = dbt_name(table)
        queue: deque[tuple[str, Consumer, Columns]] = deque()
        for version in self._versions_of(table):
            for child in (*self.children[version.unique_id], *self.pinned[version.unique_id]):
                pins = {ref.version for ref in child.refs if ref.name == version.name}
                pin = version.version if version.version in pins else None
                # A ref without a version follows the latest, so it also meets a new major.
                reaches = version.version in (None, majors[0]) or (pin is None and version.version == majors[-1])
                if reaches and (child.package, child.name) != (version.package, version.name):
                    queue.append((version.unique_id, Consumer(child, model, pin), columns))
        for source in self._sources_for(table, int(majors[0])):
            name = f"{source.raw.get('source_name')}.{source.name}"
            readers = self.children[source.unique_id]
            queue.extend((source.unique_id, Consumer(child, model, None, source=name), columns) for child in readers)
        seen = set()
        while queue:
            parent, consumer, carried = queue.popleft()
            if (visit := (parent, consumer.node.unique_id, carried, bool(consumer.doubt))) in seen:
                continue
            seen.add(visit)
            if carried is not None:
                usage = self.usage(consumer.node, self.nodes[parent], carried)
                if usage == Usage():
                    unaffected.append(consumer.node)
                    continue
                consumer = replace(consumer, reads=tuple(sorted(usage.named or usage.passed_on)), doubt=usage.doubt)
                consumer = replace(consumer, names_columns=bool(usage.named))
                # A model that names the column can fail or change as a whole. A model that only passes it on through
                # `*` cannot.
                carried = None if usage.named or usage.doubt else usage.passed_on
            yield consumer
            for child in self.children[consumer.node.unique_id]:
                below = replace(consumer, node=child, reads=(), names_columns=False, through=node_name(consumer.node))
                queue.append((consumer.node.unique_id, below, carried))

    def nodes_for(self, table: Table, major: int) -> list[ManifestNode]:
        """What builds that version of the object, and the sources through which other projects read it."""
        built = (node for node in self._versions_of(table) if node.version in (None, str(major)))
        return [*built, *self._sources_for(table, major)]

    def _versions_of(self, table: Table) -> Iterator[ManifestNode]:
        for node in (node for name in node_names(table) for node in self._by_name.get(name, ())):
            # A consumer can have a model of its own with the same name.
            produced = node.package == self.producer if self.producer else node.package not in self.projects
            if (produced or node.kind == "source") and node.stands_for(table):
                yield node

    def _sources_for(self, table: Table, major: int) -> Iterator[ManifestNode]:
        built = [node for node in self._versions_of(table) if node.version in (None, str(major))]
        return self.sources_of(table, major, built)

    def sources_of(self, table: Table, major: int, built: Sequence[ManifestNode]) -> Iterator[ManifestNode]:
        """Finds the sources for a table.

        A manifest from CI has its own schema, so a source that is named after the producer counts too.
        """
        packages = {self.producer, *(node.package for node in built)}
        schemas = {name for name in (*packages, *(node.schema for node in built)) if name}
        tables = {node.identifier.lower() for node in built if node.identifier}
        named = (node for name in sorted(tables or _usual_names(table, major)) for node in self._sources.get(name, ()))
        for node in named if table.options.source is None else ():
            if is_source_for(node, table, major, schemas, tables):
                yield node

    def read_by_others(self) -> Iterator[str]:
        """The ids of the producer's models that another project reads, by `ref()` or through a source."""
        tables = {
            (str(place).lower(), (node.identifier or "").lower())
            for node in self.sources
            if node.package != self.producer and self.children.get(node.unique_id)
            for place in (node.schema, node.raw.get("source_name"))
        }
        for id_, node in self.nodes.items():
            if node.kind == "model" and node.package == self.producer:
                places = {
                    (str(place).lower(), (node.identifier or "").lower()) for place in (node.schema, node.package)
                }
                if places & tables or any(child.package != self.producer for child in self.children.get(id_, ())):
                    yield id_

    def usage(self, node: ManifestNode, parent: ManifestNode, columns: frozenset[str]) -> Usage:
        if node.kind == "exposure":
            return Usage(doubt="an exposure has no SQL")
        if not node.compiled_sql:
            is_python = node.raw.get("language") == "python"
            return Usage(doubt="it is a Python model" if is_python else "no compiled SQL; run dbt compile")
        return column_usage(node.compiled_sql, self.adapters[node.unique_id], parent, columns)


def is_source_for(
    node: ManifestNode, table: Table, major: int, schemas: Collection[str] | None, tables: Collection[str] = ()
) -> bool:
    """Whether a source reads this table.

    `schemas` may contain the source's name instead, and None matches any. `tables` are the table's names, if known.
    """
    if node.kind != "source":
        return False
    places = {str(each).lower() for each in (node.schema, node.raw.get("source_name"))}
    is_there = schemas is None or not places.isdisjoint(map(str.lower, schemas))
    return is_there and (node.identifier or "").lower() in (tables or _usual_names(table, major))


def _usual_names(table: Table, major: int) -> set[str]:
    """The names that its table can have, in lower case."""
    name, alias = table.options.model or table.name, table.options.config.get("alias") or table.options.defined_in
    return {str(each).lower() for each in ([alias] if alias else [table.place.table, name, f"{name}_v{major}"])}


def node_name(node: ManifestNode) -> str:
    return f"{node.package}.{node.name}{f'.v{node.version}' if node.version else ''}"
