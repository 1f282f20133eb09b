"""Makes a draft active, and deprecates the versions that it replaces."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from dbt_odcs.changes.consumers.impact import Graph
from dbt_odcs.changes.consumers.unpinned_refs import check_followers
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.model import Contract, Status
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.project.commands.versioning.end_dates import end_no_sooner_than
from dbt_odcs.project.commands.versioning.revision import Revision, pin_refs, version_text
from dbt_odcs.project.files.expectations import expectation_paths, load_expectations


class Promotion(NamedTuple):
    version: str
    deprecated: dict[str, date]  # each old version, and its end


def promote(revision: Revision, name: str, today: date, consumers: Sequence[Manifest] = ()) -> Promotion:
    draft = _draft(revision, name)
    nodes = revision.nodes_of(draft)
    for node in nodes:
        if node.kind == "model" and node.table.columns and node.file is None:
            message = f"Version {node.major} of `{node.name}` has no SQL, so consumers could not move to it"
            hint = f"Write {node.name}_v{node.major}.sql, or run `generate-dbt --scaffold`."
            raise CannotProceed.because(node.table.at, "missing-sql", message, hint)
    replaced = [
        other.contract
        for node in nodes
        for other in revision.versions_beside(node)
        if other.major < node.major and _lacks_an_end(other.contract)
    ]
    project = revision.project
    expectations = load_expectations(expectation_paths(project), project.root, revision.diagnostics)
    older = (other.contract for node in nodes for other in revision.versions_beside(node) if other.major < node.major)
    for old in {each.at: each for each in older}.values():
        check_followers(old, draft, Graph(project.name, consumers), expectations, revision.diagnostics)
    revision.diagnostics.stop_on_errors()
    window = min(revision.project.settings.deprecation_window_days, (date.max - today).days)
    deprecated = {}
    # From the end of each file, so that an edit does not move a document that is still to be edited.
    for contract in sorted({each.at: each for each in (draft, *replaced)}.values(), key=lambda c: c.at, reverse=True):
        editor = revision.editor(contract)
        document = editor.document(contract.at)
        document.set("status", (Status.ACTIVE if contract is draft else Status.DEPRECATED).value)
        if contract is not draft:
            # `diff` asks for a minor version when something is deprecated.
            version = version_text(contract.version, contract.version.major, contract.version.minor + 1)
            document.set("version", version)
            deprecated[version] = end_no_sooner_than(document, contract, today + timedelta(days=window))
            _keep_together(revision, contract, nodes)
        revision.write(contract.path, editor.spliced())
    if draft.end_date and draft.end_date.date() <= max(deprecated.values(), default=today):
        message = f"Version {draft.version} ends on {draft.end_date.date()}, so consumers gain no time by moving to it"
        revision.diagnostics.warn(
            draft.where("slaProperties"), "early-end-date", message, "Remove the date, or move it later."
        )
    _name_followers(revision, nodes, [draft, *replaced])
    return Promotion(str(draft.version), dict(sorted(deprecated.items())))


def _draft(revision: Revision, name: str) -> Contract:
    versions = revision.versions_of(name)
    published = [node.major for node in versions if node.contract.status in (Status.ACTIVE, Status.DEPRECATED)]
    for node in versions:
        if node.contract.status.is_draft and node.major > max(published, default=-1):
            return node.contract
    newest = versions[-1].contract
    message = f"`{name}` has no draft to promote: version {newest.version} is {newest.status.value}"
    raise CannotProceed.because(newest.where("status"), "no-draft", message, f"Start one with `dbt-odcs bump {name}`.")


def _lacks_an_end(contract: Contract) -> bool:
    return contract.status is Status.ACTIVE or (contract.status is Status.DEPRECATED and contract.end_date is None)


def _keep_together(revision: Revision, old: Contract, promoted: list[BoundNode]) -> None:
    """The old version of one object must go on reading the old version of another."""
    succeeded = {(node.source, node.name) for node in promoted}
    nodes = revision.nodes_of(old)
    for node in nodes:
        if (node.source, node.name) not in succeeded:
            message = f"`{node.ref}` is deprecated with its contract, but the new version does not have it"
            hint = "If it is to stay, move it to a contract of its own."
            revision.diagnostics.warn(node.table.at, "no-successor", message, hint)
        if node.file and not node.file.is_generated:
            code = revision.read(node.file.path)
            for sibling in nodes:
                if sibling is not node and sibling.file:
                    code = pin_refs(code, revision.facts.name, sibling.name, sibling.major)
            revision.write_model(node.file, code)


def _name_followers(revision: Revision, promoted: list[BoundNode], edited: list[Contract]) -> None:
    own = {node.file.path for contract in edited for node in revision.nodes_of(contract) if node.file}
    for node in promoted:
        older = [other.major for other in revision.versions_beside(node) if other.major < node.major and other.file]
        for file in revision.facts.model_files.values() if older else ():
            if (node.name, None) in file.refs and file.path not in own:
                message = f"Its unpinned ref to `{node.name}` now reads version {node.major}"
                hint = f"To keep reading the old version, write ref('{node.name}', v={older[-1] or '0'!r})."
                revision.diagnostics.note(Location(file.path), "unpinned-ref", message, hint)
