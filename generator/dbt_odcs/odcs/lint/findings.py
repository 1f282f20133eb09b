"""What `lint` looks for. The ids are permanent, and docs/reference/rules.md is written from this table."""

from dataclasses import dataclass

from dbt_odcs.diagnostics import Diagnostic, Location, Severity


@dataclass(frozen=True, slots=True)
class LintRule:
    id: str
    severity: Severity
    reason: str
    remedy: str

    def broken(self, at: Location, message: str, hint: str = "") -> Diagnostic:
        return Diagnostic(at, self.severity, self.id, message, hint or self.remedy)


RULES: dict[str, LintRule] = {}


def _rule(id_: str, severity: Severity, reason: str, remedy: str) -> LintRule:
    return RULES.setdefault(id_, LintRule(id_, severity, reason, remedy))


_ERROR, _WARNING = Severity.ERROR, Severity.WARNING

MISSING_KEY = _rule("missing-key", _ERROR, "The standard requires the key, and other tools stop without it.", "Add it.")
UNKNOWN_KEY = _rule(
    "unknown-key",
    _ERROR,
    "The standard has no such key here, so a misspelt promise would never be checked.",
    "Correct it, or move it to `customProperties`.",
)
INVALID_VALUE = _rule(
    "invalid-value", _ERROR, "The standard's JSON Schema refuses the value.", "Write it as the message says."
)
OLDER_FORMAT = _rule(
    "older-format", _ERROR, "dbt-odcs reads this shape, but it is not ODCS 3.", "Run `dbt-odcs migrate`."
)
NO_OWNER = _rule("no-owner", _WARNING, "A breach reaches nobody.", "Add `team: {name: ...}`.")
NO_FRESHNESS = _rule(
    "no-freshness",
    _WARNING,
    "A table that has stopped loading passes every other check.",
    "Add `{property: latency, value: 24, unit: h, element: OBJECT.COLUMN}` to `slaProperties`.",
)
NO_DESCRIPTION = _rule("no-description", _WARNING, "Readers have to guess what the data means.", "Add a `description`.")
NO_END_DATE = _rule(
    "no-end-date",
    _WARNING,
    "Readers do not know how long they have, and the version can never be removed.",
    "Add `{property: endOfSupport, value: YYYY-MM-DD}` to `slaProperties`.",
)
DANGLING_REFERENCE = _rule(
    "dangling-reference",
    _ERROR,
    "A relationship, rule or service level that points at nothing is never checked.",
    "Correct the name, or add what it points at.",
)
CONTRADICTORY_BOUNDS = _rule("contradictory-bounds", _ERROR, "No data can meet both limits.", "Correct one of the two.")
INVALID_PATTERN = _rule(
    "invalid-pattern", _ERROR, "No engine can run the pattern.", "Write an ECMA-262 regular expression."
)
INVALID_EXAMPLE = _rule(
    "invalid-example",
    _WARNING,
    "Either the example misleads, or the rule will fail on real data.",
    "Correct the example or the rule.",
)
PUBLIC_MODEL_WITHOUT_CONTRACT = _rule(
    "public-model-without-contract",
    _WARNING,
    "Other projects can depend on a model that promises nothing. This rule needs a manifest.",
    "Run `dbt-odcs adopt`, or make the model `protected`.",
)
UNCLASSIFIED_COLUMN = _rule(
    "unclassified-column",
    _WARNING,
    "A sensitive value leaves a public or contracted model with no protection. This rule needs a compiled manifest.",
    "Give the column a `classification` (a harmless one, such as `internal`, if it reveals nothing), or drop it.",
)
UNFOLLOWED_SQL = _rule(
    "unfollowed-sql",
    _WARNING,
    "A sensitive value may pass through this model, and `lint` cannot tell in which column.",
    "Name the columns in its SQL, or give its sensitive columns a `classification`, from which `lint` goes on.",
)
EXPIRED_TOLERANCE = _rule(
    "expired-tolerance",
    _WARNING,
    "It excuses nothing any more, so a breach fails again.",
    "Remove it from dbt_project.yml, or give it a later `expires`.",
)
ENDING_BUT_READ = _rule(
    "ending-but-read",
    Severity.NOTE,
    "A deprecated column or object has an end date, and its readers will break when it is removed.",
    "Ask them to move before that date.",
)
