"""Gives an edited contract the version that `diff` requires, and finds the changes that need a new major version."""

from contextlib import suppress
from datetime import datetime, timezone
from functools import cached_property

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.policy.releases import bumped, judge, pair_contracts
from dbt_odcs.changes.review import Finding, Review
from dbt_odcs.changes.rulebook import Bump
from dbt_odcs.diagnostics import CannotProceed, Diagnostics
from dbt_odcs.model import Contract
from dbt_odcs.odcs.editing import Editor
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.files.contracts import contracts_after
from dbt_odcs.project.files.git import Repository
from dbt_odcs.project.revisions.commits import Revisions


class Release:
    """Edits count from the last commit, so that several before the next one share a version."""

    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        self.breaking: list[tuple[Contract, Finding]] = []
        self.versions: list[dict[str, str]] = []
        self._editors: dict[str, Editor] = {}

    def editor(self, contract: Contract) -> Editor:
        """Returns the file's one editor, as locations are valid only for the file as it was read."""
        checked = self.revision.editor(contract)
        return self._editors.setdefault(contract.path, checked)

    def finish(self) -> list[tuple[Contract, Contract]]:
        """Hands the edits to the revision. Gives each changed contract as it was, and as it is."""
        revision, before = self.revision, self.revision.contracts
        edited = {path: editor.spliced() for path, editor in self._editors.items()}
        found = Diagnostics()
        after = contracts_after(revision.project, before, edited, found)
        found.stop_on_errors()
        reviews = [each for each in self._reviews(before, after) if each.contract.path in edited]
        since_commit = {id(each.new): each for each in self._reviews(self._committed, after)} if reviews else {}
        committed = {id(new) for _, new in pair_contracts(self._committed, after)} if reviews else set()
        for review in reviews:
            if whole := since_commit.get(id(review.new)) if id(review.new) in committed else review:
                self._settle(review, whole)
        for path, editor in self._editors.items():
            revision.write(path, editor.spliced())
        return [(each.old, each.new) for each in reviews if each.old and each.new]

    def _settle(self, review: Review, whole: Review) -> None:
        """`review` is of these edits, and `whole` of all that the next commit will hold."""
        assert review.old and whole.old
        contract = review.old
        failing = {each.change.element for each in whole.findings if _breaks(each)}
        self.breaking += [
            (contract, each) for each in review.findings if _breaks(each) and each.change.element in failing
        ]
        wanted = bumped(whole.old.version, min(whole.needs, Bump.MINOR))
        if not whole.exempt and contract.version < wanted:
            text = f"{str(contract.version)[0]}{wanted}" if str(contract.version)[0] in "vV" else str(wanted)
            self._editors[contract.path].document(contract.at).set("version", text)
            self.versions.append({"id": contract.id, "old_version": str(contract.version), "new_version": text})

    def _reviews(self, olds: list[Contract], news: list[Contract]) -> list[Review]:
        return judge(olds, news, self.revision.project.settings, datetime.now(timezone.utc), Diagnostics())

    @cached_property
    def _committed(self) -> list[Contract]:
        project, ignored = self.revision.project, Diagnostics()
        with suppress(CannotProceed):
            repository = Repository.around(project.root)
            if commit := repository.base("HEAD", ignored):
                found = Revisions(repository, commit, project, (), project.root).contracts("HEAD", (), ignored)
                return [each for each in found if not each.options.expects]
        return []


def _breaks(finding: Finding) -> bool:
    return finding.fails and finding.change.rule is not rulebook.VERSION_NOT_BUMPED
