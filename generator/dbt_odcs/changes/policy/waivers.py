"""Finds the waiver for a change, and reports the waivers that do nothing."""

from collections.abc import Collection
from datetime import date

from dbt_odcs.changes.change import Change
from dbt_odcs.changes.criteria import Criteria
from dbt_odcs.changes.rulebook import RULES, WAIVED_BY_ELEMENT
from dbt_odcs.diagnostics import Diagnostics, suggest
from dbt_odcs.model.settings import Tolerance, Waiver

AVRO_RULES = ("avro-backward", "avro-forward")


def new_exceptions(criteria: Criteria) -> list[Waiver | Tolerance]:
    """The waivers and tolerances that the change adds or edits."""
    old, new = criteria.old.settings, criteria.new.settings
    merged = {*old.waivers, *old.all_tolerances()}
    present: list[Waiver | Tolerance] = [*new.waivers, *new.all_tolerances()]
    return [each for each in present if each not in merged]


class Waivers:
    def __init__(self, criteria: Criteria, today: date, diagnostics: Diagnostics) -> None:
        self._waivers, self._policy = criteria.new.settings.waivers, criteria.policy
        self._merged = set(criteria.old.settings.waivers if criteria.has_base else ())
        self._today, self._diagnostics = today, diagnostics
        self._matched: set[Waiver] = set()
        self._subjects: dict[Waiver, str] = {}
        for waiver in self._waivers:
            if waiver.rule not in (*RULES, *AVRO_RULES):
                message = f"There is no change rule `{waiver.rule}`"
                diagnostics.error(waiver.at, "unknown-rule", message, suggest(waiver.rule, [*RULES, *AVRO_RULES]))

    def covering(self, rule: str, element: str, change: Change | None = None) -> Waiver | None:
        """Finds the waiver for a change.

        Leave `change` out for one that may have been merged together with its waiver.
        """
        named = [
            waiver
            for waiver in self._waivers
            if (waiver.rule, waiver.element) == (rule, element) and (change is None or _fits(waiver, change))
        ]
        self._matched.update(named)
        refusals = Diagnostics()
        valid = next((waiver for waiver in named if self._holds(waiver, change, refusals)), None)
        self._diagnostics.extend(() if valid else (each for each in refusals if each not in self._diagnostics))
        return valid

    def _holds(self, waiver: Waiver, change: Change | None, refusals: Diagnostics) -> bool:
        it, policy = f"The waiver of `{waiver.rule}` for `{waiver.element}`", self._policy
        if policy.waivers == "none":
            refusals.error(
                waiver.at, "policy-violated", f"{it} has no effect: {policy.at.path} allows none", "Undo the change."
            )
        elif policy.waivers == "expiring" and waiver.expires is None:
            message = f"{it} has no effect: {policy.at.path} asks for an expiry"
            refusals.error(waiver.at, "policy-violated", message, "Add `expires: YYYY-MM-DD`.")
        elif waiver.expires and waiver.expires < self._today:
            refusals.warn(
                waiver.at, "waiver-expired", f"{it} expired on {waiver.expires}", "Renew it, or undo the change."
            )
        elif change and not self._was_written_for(waiver, change):
            keys = [f"`{key}: {value}`" for key, value in (("subject", change.subject), ("to", change.new)) if value]
            hint = f"Write one for this change{' with ' * bool(keys)}{' and '.join(keys)}."
            refusals.warn(waiver.at, "waiver-spent", f"{it} was written for another change", hint)
        else:
            return True
        return False

    def _was_written_for(self, waiver: Waiver, change: Change) -> bool:
        if waiver not in self._merged:
            return self._subjects.setdefault(waiver, change.subject) == change.subject
        named = (bool(waiver.subject), bool(waiver.to))
        return change.rule in WAIVED_BY_ELEMENT or (any(named) and named == (bool(change.subject), bool(change.new)))

    def report_unused(self, rules: Collection[str]) -> None:
        for waiver in self._waivers:
            if waiver.rule in rules and waiver not in self._matched:
                message = f"No change matches the waiver of `{waiver.rule}` for `{waiver.element}`"
                self._diagnostics.note(waiver.at, "waiver-unused", message, "Remove it once its change is merged.")


def _fits(waiver: Waiver, change: Change) -> bool:
    pairs = ((waiver.subject, change.subject), (waiver.to, change.new))
    return all(not named or named.split() == (actual or "").split() for named, actual in pairs)
