"""Every kind of change. The ids are permanent, and docs/reference/rules.md is written from this table."""

from dataclasses import dataclass, replace
from enum import IntEnum

READERS, DATA = "readers", "data"
PROTECTED = {"full": (READERS, DATA), "forward": (READERS,), "backward": (DATA,), "none": (), "consumers": (READERS,)}


class Bump(IntEnum):
    NONE = 0
    PATCH = 1
    MINOR = 2
    MAJOR = 3

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, slots=True)
class ChangeRule:
    id: str
    summary: str
    reason: str
    remedy: str = ""  # beyond the bump that it needs
    breaks: tuple[str, ...] = ()
    bump: Bump = Bump.MINOR  # where it breaks no protected side
    cautions_readers: bool = False
    fails: bool = False  # a fault in how the change is released, which no bump covers
    warns: bool = False  # the promises stay, but their enforcement is weakened


RULES: dict[str, ChangeRule] = {}


def _rule(rule: ChangeRule) -> ChangeRule:
    return RULES.setdefault(rule.id, rule)


def _both(id_: str, summary: str, reason: str, remedy: str) -> ChangeRule:
    return _rule(ChangeRule(id_, summary, reason, remedy, (READERS, DATA)))


def _loosened(
    id_: str, summary: str, reason: str, remedy: str = "Keep the promise in this major version."
) -> ChangeRule:
    return _rule(ChangeRule(id_, summary, reason, remedy, (READERS,)))


def _tightened(id_: str, summary: str, reason: str, remedy: str = "") -> ChangeRule:
    remedy = remedy or "Promise it with a quality rule instead, or set `compatibility: forward`."
    return _rule(ChangeRule(id_, summary, reason, remedy, (DATA,)))


def _safe(id_: str, summary: str, reason: str, bump: Bump = Bump.MINOR) -> ChangeRule:
    return _rule(ChangeRule(id_, summary, reason, bump=bump))


def _caution(id_: str, summary: str, reason: str, remedy: str) -> ChangeRule:
    return _rule(ChangeRule(id_, summary, reason, remedy, cautions_readers=True))


def _weakened(id_: str, summary: str, reason: str) -> ChangeRule:
    return _rule(ChangeRule(id_, summary, reason, "Undo it, or waive it with a reason.", bump=Bump.PATCH, warns=True))


def _release(id_: str, summary: str, reason: str, remedy: str) -> ChangeRule:
    return _rule(ChangeRule(id_, summary, reason, remedy, bump=Bump.NONE, fails=True))


OBJECT_REMOVED = _both(
    "object-removed", "object removed", "Every query of it fails.", "Keep it, and mark it `deprecated: true`."
)
OBJECT_RENAMED = _both(
    "object-renamed", "object renamed", "Refs and queries use the old model or table name.", "Keep the old name."
)
COLUMN_REMOVED = _both(
    "column-removed", "column removed", "Queries that read it fail.", "Keep it, and mark it `deprecated: true`."
)
COLUMN_RENAMED = _both(
    "column-renamed",
    "column renamed",
    "Queries use the old name. A rename is recognised by the property's `id`.",
    "Add the new column beside the old one, and mark the old one `deprecated: true`.",
)
TYPE_NARROWED = _both("type-narrowed", "type narrowed", "Some old values no longer fit.", "Keep the wider type.")
TYPE_CHANGED = _both(
    "type-changed", "type changed", "Casts, joins and arithmetic behave differently.", "Add a column of the new type."
)
KEY_CHANGED = _both(
    "key-changed",
    "primary key changed",
    "Joins and merges rely on the old grain. A first key only tightens, so it breaks old data alone.",
    "Keep the key.",
)
KEY_ADDED = replace(KEY_CHANGED, summary="primary key added", remedy="Set `compatibility: forward`.", breaks=(DATA,))
MEANING_CHANGED = _both(
    "meaning-changed",
    "meaning changed",
    "With another zone, unit or granularity, queries still run and give wrong answers.",
    "Put the new meaning under a new name.",
)
COLUMN_NAME_REUSED = _both(
    "column-name-reused",
    "name of a removed column reused",
    "Old queries and old rows take it for the column that was removed. Only `--transitive` finds this.",
    "Choose another name.",
)
PATTERN_CHANGED = _both(
    "pattern-changed", "pattern rewritten", "It may accept more, or less, than before.", "Keep the old pattern."
)
CONSTRAINT_CHANGED = _both(
    "constraint-changed",
    "constraint replaced",
    "The new format, step or size both accepts new values and refuses old ones.",
    "Keep the old constraint.",
)
RULE_REWRITTEN = _both(
    "rule-rewritten",
    "quality rule rewritten",
    "Two queries or implementations cannot be compared.",
    "Keep the old rule, and add the new one beside it.",
)
RETENTION_EXTENDED = _both(
    "retention-extended",
    "retention made longer",
    "Rows that were promised to be deleted are now kept. A shorter retention is a loosened service level.",
    "Keep the retention.",
)
CONTRACT_ID_CHANGED = _both(
    "contract-id-changed", "contract id changed", "Catalogs and history know the contract by its id.", "Keep the id."
)
UNRECOGNIZED_CHANGE = _both(
    "unrecognized-change",
    "change that no rule recognises",
    "What cannot be shown to be safe counts as breaking.",
    "Undo it, or waive it if it is harmless.",
)

REQUIRED_REMOVED = _loosened("required-removed", "no longer required", "Readers do not expect nulls.")
UNIQUE_REMOVED = _loosened("unique-removed", "no longer unique", "Joins on it can multiply rows.")
CONSTRAINT_LOOSENED = _loosened(
    "constraint-loosened",
    "constraint loosened",
    "Readers can get values outside the bound, length, pattern, format or enum that they were promised.",
)
RULE_REMOVED = _loosened("rule-removed", "quality rule removed", "Data that it stopped now gets through.")
RULE_LOOSENED = _loosened("rule-loosened", "quality rule loosened", "Data that it stopped now gets through.")
SEVERITY_LOWERED = _loosened("severity-lowered", "severity lowered", "A breach no longer stops the build.")
RELATIONSHIP_REMOVED = _loosened("relationship-removed", "relationship removed", "Joins on it can lose rows.")
SERVICE_LEVEL_REMOVED = _loosened("service-level-removed", "service level removed", "Readers plan around it.")
SERVICE_LEVEL_LOOSENED = _loosened(
    "service-level-loosened",
    "service level loosened",
    "Data can be later, less complete, or kept for less time than readers plan for.",
)
END_DATE_EARLIER = _loosened(
    "end-date-earlier", "end date moved earlier", "Readers planned their move by it.", "Keep the announced date."
)
CONTRACT_WITHDRAWN = _loosened(
    "contract-withdrawn",
    "published version made a draft again",
    "A draft is `protected`, so other projects can no longer ref it.",
    "Deprecate it with an end date instead.",
)
MADE_INTERNAL = _loosened(
    "made-internal",
    "published object made internal",
    "It loses its version and its public access, and later changes would pass unjudged.",
    "Keep it published, or waive this if nobody outside the project reads it.",
)
FILTER_CHANGED = _loosened(
    "filter-changed", "filter added or changed", "Rows outside it lose every promise.", "Keep the old `filter`."
)
ACCESS_NARROWED = _loosened(
    "access-narrowed",
    "access narrowed",
    "Models outside its project or group can no longer ref it.",
    "Keep the access.",
)

REQUIRED_ADDED = _tightened("required-added", "now required", "Old rows can hold nulls.")
UNIQUE_ADDED = _tightened("unique-added", "now unique", "Old rows can hold duplicates.")
CONSTRAINT_TIGHTENED = _tightened(
    "constraint-tightened",
    "constraint tightened",
    "Old rows can be outside the new bound, length, pattern, format or enum.",
)
ENUM_VALUE_REMOVED = _tightened("enum-value-removed", "enum value removed", "Old rows can hold it.", "Keep the value.")
REQUIRED_COLUMN_ADDED = _tightened(
    "required-column-added", "required column added", "Old rows have no value for it.", "Add it as optional."
)

GUARD_WEAKENED = _weakened(
    "guard-weakened",
    "enforcement weakened",
    "The promises stay, but fewer breaches are found or stopped. Config that no rule recognises counts too.",
)
CHANGE_RULES_WEAKENED = _weakened(
    "change-rules-weakened",
    "weaker rules for later changes",
    "Once it is merged, `diff` lets more through. This change is still judged by the old rules.",
)
CLASSIFICATION_LOWERED = _weakened(
    "classification-lowered", "classification lowered", "The values can now appear in messages, catalogs and copies."
)
OWNER_REMOVED = _weakened("owner-removed", "owner removed", "Nobody is named when a promise is broken.")

TYPE_WIDENED = _caution(
    "type-widened", "type widened", "Every old value still fits.", "Tell readers who copy it into the narrower type."
)
ENUM_VALUE_ADDED = _caution(
    "enum-value-added", "enum value added", "Every old value is still valid.", "Tell readers who branch on each value."
)
COLUMN_ADDED = _safe("column-added", "optional column added", "Old queries and old rows do without it.")
OBJECT_ADDED = _safe("object-added", "object added", "Nothing depends on it yet.")
RULE_ADDED = _safe("rule-added", "quality rule added", "Readers are promised more.")
RULE_TIGHTENED = _safe("rule-tightened", "quality rule made stricter", "Readers are promised more.")
SEVERITY_RAISED = _safe("severity-raised", "severity raised", "A breach now stops the build.")
RELATIONSHIP_ADDED = _safe("relationship-added", "relationship added", "Readers are promised more.")
SERVICE_LEVEL_ADDED = _safe("service-level-added", "service level added", "Readers are promised more.")
SERVICE_LEVEL_TIGHTENED = _safe("service-level-tightened", "service level made stricter", "Readers are promised more.")
DEPRECATED = _safe("deprecated", "deprecated", "It still works, and readers learn that it will go.")
END_DATE_ADDED = _safe("end-date-added", "end date set", "Readers learn how long they have to move.")
END_DATE_LATER = _safe("end-date-later", "end date moved later", "Readers get more time.")
REMOVED_AFTER_END_DATE = _caution(
    "removed-after-end-date",
    "removed after its end date",
    "The column or object was deprecated, and the end date that readers were given has passed.",
    "Tell those who still read it.",
)
METADATA_CHANGED = _safe(
    "metadata-changed",
    "metadata changed",
    "Descriptions, owners, tags, examples, servers, support, roles, custom properties and harmless options"
    " promise nothing about the rows.",
    Bump.PATCH,
)
STATUS_CHANGED = _safe("status-changed", "status changed", "The promises stay as they were.", Bump.NONE)
CONTRACT_ADDED = _safe("contract-added", "contract or major added", "Nothing depends on it yet.", Bump.NONE)
CONTRACT_REMOVED = _safe(
    "contract-removed",
    "contract or major removed",
    "It is past its end date, or was never promised: a draft, a 0.x version, or `compatibility: none`.",
    Bump.NONE,
)

VERSION_NOT_BUMPED = _release(
    "version-not-bumped",
    "the version is too low for the changes",
    "Readers judge a release by its number.",
    "Raise `version` as the message says.",
)
VERSION_WENT_BACKWARDS = _release(
    "version-went-backwards",
    "the version went backwards",
    "One number would stand for two contracts.",
    "Use a version above the old one, even to undo a change.",
)
MAJOR_REPLACED = _release(
    "major-replaced",
    "major replaced in place",
    "Readers who pin the old major lose it with no notice.",
    "Keep the old file, and put the new major beside it with `dbt-odcs bump`.",
)
MAJOR_REMOVED_EARLY = _release(
    "major-removed-early",
    "major removed or retired before its end date",
    "Readers were promised time to move.",
    "Keep it, deprecated and with an `endOfSupport` date, until that date has passed.",
)
END_DATE_MISSING = _release(
    "end-date-missing",
    "superseded major has no end date",
    "A breaking major is published, and readers of the old one do not know how long they have.",
    "Add `endOfSupport` to its `slaProperties`, as `dbt-odcs promote` does.",
)
WINDOW_TOO_SHORT = _release(
    "deprecation-window-too-short",
    "end date is too near",
    "Readers get at least `deprecation_window_days` to move.",
    "Move the end date later.",
)

# An element can have each of these changes in only one way, so a waiver needs only the element to identify the change.
WAIVED_BY_ELEMENT = (
    *(OBJECT_REMOVED, COLUMN_REMOVED, COLUMN_RENAMED, COLUMN_NAME_REUSED, CONTRACT_ID_CHANGED, OWNER_REMOVED),
    *(REQUIRED_REMOVED, REQUIRED_ADDED, UNIQUE_REMOVED, UNIQUE_ADDED, REQUIRED_COLUMN_ADDED, MADE_INTERNAL),
)
