"""Pairs two sets of contracts, and judges whether each change is released properly."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Change, Pairing, dbt_name, pair
from dbt_odcs.changes.comparison.contracts import Comparer
from dbt_odcs.changes.comparison.enforcement import compare_project
from dbt_odcs.changes.comparison.history import reused_names
from dbt_odcs.changes.comparison.service_levels import date_text
from dbt_odcs.changes.consumers.expectations import shortfalls
from dbt_odcs.changes.criteria import Criteria
from dbt_odcs.changes.policy.end_dates import allowing_ended, ended_elements
from dbt_odcs.changes.policy.requirements import check_policy
from dbt_odcs.changes.policy.waivers import Waivers, new_exceptions
from dbt_odcs.changes.review import Comparison, Finding, Review
from dbt_odcs.changes.rulebook import RULES, Bump
from dbt_odcs.diagnostics import NOWHERE, Diagnostics, Location
from dbt_odcs.model import Contract, Settings, Status, Version
from dbt_odcs.odcs.references import Catalog


def judge(
    olds: Sequence[Contract],
    news: Sequence[Contract],
    settings: Settings,
    now: datetime,
    diagnostics: Diagnostics,
    history: Sequence[Contract] = (),
) -> list[Review]:
    """A review for each contract that changed. `history` holds earlier versions, oldest first."""
    return judge_project(olds, news, Criteria.of(settings), now, diagnostics, history).reviews


def judge_project(
    olds: Sequence[Contract],
    news: Sequence[Contract],
    criteria: Criteria,
    now: datetime,
    diagnostics: Diagnostics,
    history: Sequence[Contract] = (),
) -> Comparison:
    """Like `judge`, for a change that also edits the project."""
    waivers = Waivers(criteria, now.date(), diagnostics)
    diagnostics.stop_on_errors()
    reviews = _Reviewer(olds, news, criteria, now, waivers, history).run()
    changes = compare_project(criteria) if any(map(is_promised, olds)) else ()
    waived = ((change, waivers.covering(change.rule.id, change.element, change)) for change in changes)
    findings = [Finding(change, Bump.NONE, False, waiver, warns=not waiver) for change, waiver in waived]
    waivers.report_unused(RULES)
    reviews.sort(key=lambda review: (review.contract.id, review.contract.version))
    check_policy(filter(is_promised, news), criteria, diagnostics)
    unmet = shortfalls(olds, news, reviews, criteria)
    return _without_foreign(Comparison(reviews, findings, new_exceptions(criteria), unmet), criteria, diagnostics)


def _without_foreign(comparison: Comparison, criteria: Criteria, diagnostics: Diagnostics) -> Comparison:
    """Drops the changes to other projects' contracts, except those that break this project's own expectations."""

    def is_foreign(review: Review) -> bool:
        sides = ((review.old, criteria.old), (review.new, criteria.new))
        return all(side.is_foreign(contract) for contract, side in sides if contract)

    own = [review for review in comparison.reviews if not is_foreign(review)]
    ids = {review.contract.id for review in comparison.reviews} - {review.contract.id for review in own}
    if ids:
        message = (
            f"Changes to other projects' contracts are left to them: {', '.join(f'`{id_}`' for id_ in sorted(ids))}"
        )
        diagnostics.note(NOWHERE, "other-producer", message, "Run `diff` there, or in the repository of the contracts.")
    unmet = [
        each
        for each in comparison.shortfalls
        if each.expectation.name == criteria.new.project
        or getattr(each.expectation.options.expects, "id", None) not in ids
    ]
    return replace(comparison, reviews=own, shortfalls=unmet)


def pair_contracts(olds: Sequence[Contract], news: Sequence[Contract]) -> Pairing[Contract]:
    """Pairs contracts by id and major version.

    Models and paths tell apart files that share both, and models reveal a changed id.
    """
    return pair(
        olds,
        news,
        lambda contract: (contract.id, contract.version, _models(contract)),
        lambda contract: (contract.id, contract.version.major, _models(contract)),
        lambda contract: (contract.id, contract.version.major, contract.path),
        lambda contract: (contract.id, contract.version.major),
        lambda contract: (contract.version.major, _models(contract)) if contract.tables else None,
    )


def earlier_versions(history: Iterable[Contract], contract: Contract) -> list[Contract]:
    """The published versions in `history`, up to the contract's major."""
    return [
        earlier
        for earlier in history
        if earlier.id == contract.id and earlier.version.major <= contract.version.major and is_promised(earlier)
    ]


def is_promised(contract: Contract) -> bool:
    is_live = contract.version.major > 0 and contract.status in (Status.ACTIVE, Status.DEPRECATED)
    return is_live and not contract.is_internal


def _models(contract: Contract) -> frozenset[str]:
    return frozenset(map(dbt_name, contract.tables))


def _related(one: Contract, other: Contract) -> bool:
    return one.id == other.id or not _models(one).isdisjoint(_models(other))


def bumped(version: Version, bump: Bump) -> Version:
    if bump is Bump.MAJOR:
        return Version(version.major + 1)
    if bump is Bump.MINOR:
        return Version(version.major, version.minor + 1)
    return Version(version.major, version.minor, version.patch + (bump is Bump.PATCH))


class _Reviewer:
    def __init__(
        self,
        olds: Sequence[Contract],
        news: Sequence[Contract],
        criteria: Criteria,
        now: datetime,
        waivers: Waivers,
        history: Sequence[Contract],
    ) -> None:
        self.news, self.criteria, self.now, self.waivers, self.history = news, criteria, now, waivers, history
        self.pairing = pair_contracts(olds, news)
        self.before = {id(new): old for old, new in self.pairing}
        self.comparer = Comparer(Catalog(olds), Catalog(news), criteria)
        self.earliest_end = now.date() + timedelta(days=min(criteria.window_days, 1_000_000))

    def run(self) -> list[Review]:
        reviews = [self._same_major(old, new) for old, new in self.pairing]
        gone = sorted(self.pairing.removed, key=lambda contract: contract.version, reverse=True)
        for new in sorted(self.pairing.added, key=lambda contract: contract.version):
            old, beside = next((old for old in gone if _related(old, new)), None), self._predecessor(new)
            if old and not (beside and beside.version > old.version):
                gone.remove(old)
                reviews.append(self._replaced(old, new))
                if beside and is_promised(new):
                    reviews.append(self._superseded(beside, new))
            else:
                reviews.append(self._new_major(new, beside))
        for old, new in self.pairing:
            if not is_promised(old) and is_promised(new) and (beside := self._predecessor(new)):
                reviews.append(self._superseded(beside, new))
        reviews += map(self._removed, gone)
        return [review for review in reviews if review.findings]

    def _same_major(self, old: Contract, new: Contract) -> Review:
        review = self._compared(old, new)
        self._compare_with_history(review, old, new)
        if new.version < old.version:
            self._fault(review, rulebook.VERSION_WENT_BACKWARDS, new.where("version"), old.version, new.version)
        elif not review.exempt and new.version < (wanted := bumped(old.version, review.needs)):
            remedy = f"Set `version: {wanted}`."
            if review.needs is Bump.MAJOR:
                remedy = f"Undo the breaking changes here, and make them in {wanted} beside it: `dbt-odcs bump`."
            says = f"{'still ' * (new.version == old.version)}says {bumped(new.version, Bump.NONE)}"
            wording = f"these changes need version {wanted}, but the contract {says}"
            self._record(
                review,
                Change(
                    rulebook.VERSION_NOT_BUMPED,
                    old.id,
                    new.where("version"),
                    old=str(old.version),
                    new=str(new.version),
                    remedy=remedy,
                    wording=wording,
                ),
            )
        if is_promised(old) and self.criteria.protected(old, new):
            if new.status is Status.RETIRED and not self._has_ended(old):
                self._fault(review, rulebook.MAJOR_REMOVED_EARLY, new.where("status"), _ending(old), "retired")
            elif new.end_date and (old.end_date is None or new.end_date < old.end_date):
                self._check_window(review, new)
            self._check_element_windows(review, new)
        return review

    def _new_major(self, new: Contract, beside: Contract | None) -> Review:
        review = self._superseded(beside, new) if beside else Review(None, new, not is_promised(new))
        added = Change(rulebook.CONTRACT_ADDED, new.id, new.where("version"), new=str(new.version))
        review.findings.insert(0, Finding(added, Bump.NONE, False))
        return review

    def _superseded(self, old: Contract, new: Contract) -> Review:
        review = self._compared(old, new)
        review.exempt = review.exempt or not is_promised(new)
        self._find_reused_names(review, old, new)
        if review.needs is Bump.MAJOR and not review.exempt and not self._has_ended(self.before.get(id(old), old)):
            if old.end_date is None:
                remedy = (
                    "Run `dbt-odcs promote`, or add this to its `slaProperties`:"
                    f" `{{property: endOfSupport, value: {self.earliest_end}}}`."
                )
                self._fault(review, rulebook.END_DATE_MISSING, old.where("status"), old.version, new.version, remedy)
            elif (was := self.before.get(id(old))) is None or (was.end_date and was.end_date <= old.end_date):
                self._check_window(review, old)  # a new or earlier date is checked with its own major
        return review

    def _replaced(self, old: Contract, new: Contract) -> Review:
        review = self._compared(old, new)
        self._find_reused_names(review, old, new)
        if new.version < old.version:
            self._fault(review, rulebook.VERSION_WENT_BACKWARDS, new.where("version"), old.version, new.version)
        elif self._may_go(old):
            self._record(review, Change(rulebook.CONTRACT_REMOVED, old.id, new.where("version"), old=_ending(old)))
        else:
            self._fault(review, rulebook.MAJOR_REPLACED, new.where("version"), _ending(old), new.version)
        return review

    def _removed(self, old: Contract) -> Review:
        review = Review(old, None, not is_promised(old))
        rule = rulebook.CONTRACT_REMOVED if self._may_go(old) else rulebook.MAJOR_REMOVED_EARLY
        self._fault(review, rule, old.where("version"), _ending(old), None)
        return review

    def _compared(self, old: Contract, new: Contract) -> Review:
        review = Review(old, new, not is_promised(old))
        announced = self.before.get(id(old), old)  # a date counts once it is merged
        for change in allowing_ended(self.comparer.changes(old, new), ended_elements([announced], self.now)):
            self._record(review, change)
        return review

    def _compare_with_history(self, review: Review, old: Contract, new: Contract) -> None:
        known = {(each.change.rule, each.change.element, each.change.subject) for each in review.findings}
        history = earlier_versions(self.history, old)
        ended = ended_elements([*history, old], self.now)
        for earlier in reversed(history):
            if earlier.version.major == new.version.major and not _models(earlier).isdisjoint(_models(old)):
                for change in allowing_ended(self.comparer.changes(earlier, new), ended):
                    key = (change.rule, change.element, change.subject)
                    if key not in known and self._needs(change, review) is Bump.MAJOR:
                        known.add(key)
                        self._record(review, change, since=earlier)
        self._find_reused_names(review, old, new)

    def _find_reused_names(self, review: Review, old: Contract, new: Contract) -> None:
        for earlier, change in reused_names(earlier_versions(self.history, old), old, new):
            self._record(review, change, since=earlier)

    def _check_window(self, review: Review, contract: Contract) -> None:
        if (end := contract.end_date) and end.date() < self.earliest_end:
            at = next(
                level.where("value") for level in contract.service_levels if level.date == end and not level.table
            )
            self._fault(review, rulebook.WINDOW_TOO_SHORT, at, None, date_text(end), self._window_remedy)

    def _check_element_windows(self, review: Review, new: Contract) -> None:
        dates = {level.where("value"): level.date for level in new.element_ends.values()}
        for change in [finding.change for finding in review.findings]:
            is_set = change.table and change.rule in (rulebook.END_DATE_ADDED, rulebook.END_DATE_EARLIER)
            if (
                is_set
                and not (change.table and change.table.options.internal)
                and (end := dates[change.at])
                and end.date() < self.earliest_end
            ):
                fault = replace(
                    change, rule=rulebook.WINDOW_TOO_SHORT, subject="", old=None, remedy=self._window_remedy
                )
                self._record(review, fault)

    @property
    def _window_remedy(self) -> str:
        return f"Readers get {self.criteria.window_days} days: use {self.earliest_end} or later."

    def _fault(
        self, review: Review, rule: rulebook.ChangeRule, at: Location, old: object, new: object, remedy: str = ""
    ) -> None:
        change = Change(rule, (review.old or review.contract).id, at, remedy=remedy)
        self._record(review, replace(change, old=str(old) if old else None, new=str(new) if new else None))

    def _record(self, review: Review, change: Change, since: Contract | None = None) -> None:
        needs = self._needs(change, review)
        waiver = self.waivers.covering(change.rule.id, change.element, None if since else change)
        in_place = bool(review.old and review.new and review.old.version.major == review.new.version.major)
        fails = (change.rule.fails or (needs is Bump.MAJOR and in_place)) and not (waiver or review.exempt)
        warns = change.rule.warns and not (waiver or review.exempt or (change.table and change.table.options.internal))
        review.findings.append(Finding(change, needs, fails, waiver, str(since.version) if since else None, warns))

    def _needs(self, change: Change, review: Review) -> Bump:
        if change.table and change.table.options.internal:
            return Bump.NONE
        if self.criteria.protected(self.before.get(id(review.old), review.old), review.new) & set(change.rule.breaks):
            return Bump.MAJOR
        return Bump.NONE if change.outside and change.rule.warns else change.rule.bump

    def _predecessor(self, new: Contract) -> Contract | None:
        lower = [
            other
            for other in self.news
            if other.version.major < new.version.major and other.status is not Status.RETIRED and _related(other, new)
        ]
        return max(lower, key=lambda other: (is_promised(other), other.version, other.id == new.id), default=None)

    def _has_ended(self, contract: Contract) -> bool:
        return contract.end_date is not None and contract.end_date <= self.now

    def _may_go(self, contract: Contract) -> bool:
        return not is_promised(contract) or not self.criteria.protected(contract, None) or self._has_ended(contract)


def _ending(contract: Contract) -> str:
    return f"{contract.version}, {f'ends {date_text(contract.end_date)}' if contract.end_date else 'no end date'}"
