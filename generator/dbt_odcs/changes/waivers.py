"""Finds the waiver for a change, and reports the waivers that do nothing."""

from collections.abc import Collection, Sequence
from datetime import date

from dbt_odcs.changes.rulebook import RULES
from dbt_odcs.diagnostics import Diagnostics, suggest
from dbt_odcs.model.settings import Waiver

AVRO_RULES = ("avro-backward", "avro-forward")


class Waivers:
    def __init__(self, waivers: Sequence[Waiver], today: date, diagnostics: Diagnostics) -> None:
        self._waivers, self._today, self._diagnostics = waivers, today, diagnostics
        self._matched: set[Waiver] = set()
        for waiver in waivers:
            if waiver.rule not in (*RULES, *AVRO_RULES):
                message = f"There is no change rule `{waiver.rule}`"
                diagnostics.error(waiver.at, "unknown-rule", message, suggest(waiver.rule, [*RULES, *AVRO_RULES]))

    def covering(self, rule: str, element: str) -> Waiver | None:
        named = [waiver for waiver in self._waivers if (waiver.rule, waiver.element) == (rule, element)]
        self._matched.update(named)
        if valid := [waiver for waiver in named if waiver.expires is None or self._today <= waiver.expires]:
            return valid[0]
        for waiver in named:
            message = f"The waiver of `{waiver.rule}` for `{waiver.element}` expired on {waiver.expires}"
            self._diagnostics.warn(waiver.at, "waiver-expired", message, "Renew it, or undo the change.")
        return None

    def report_unused(self, rules: Collection[str]) -> None:
        for waiver in self._waivers:
            if waiver.rule in rules and waiver not in self._matched:
                message = f"No change matches the waiver of `{waiver.rule}` for `{waiver.element}`"
                hint = "Remove it once its change is merged, or it lets the next such change through."
                self._diagnostics.note(waiver.at, "waiver-unused", message, hint)
