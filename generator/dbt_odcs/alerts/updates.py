"""Writes each recipient's messages: one for each contract in which something changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from dbt_odcs.alerts.problems import ProblemFinder
from dbt_odcs.alerts.state import Level, Message, Notified, Problem, Recipient, Tone
from dbt_odcs.alerts.text import plain
from dbt_odcs.model import Settings, Status
from dbt_odcs.report.health import ContractHealth, ElementEnd, ProjectHealth
from dbt_odcs.report.results import BUILD, QUARANTINE, Verdict
from dbt_odcs.report.wording import day, minute

_NOTICE_DAYS = (1, 7, 30)
_MOST_READERS = 6
_UNCHECKED = "is no longer checked"
# For each level, worst first: the start of the title, and what readers have.
_WORDS: dict[Level, tuple[str, str]] = {
    "breached": ("Breached", "Readers have these rows."),
    "blocked": ("Build blocked", "The new rows were not published."),
    "error": ("Error", "What readers have is not checked."),
    "warning": ("Warning", ""),
}


def queue_messages(
    recipient: Recipient, watched: Sequence[ContractHealth], project_health: ProjectHealth, settings: Settings
) -> None:
    """Adds to the outbox what began or ended since the recipient was last told."""
    scope, majors = _scope(recipient, project_health), Counter(map(_major, project_health.contracts))
    before, now, outbox = recipient.told.get(scope, {}), {}, recipient.outbox
    writer = _Writer(scope, project_health, settings)
    for health in (each for each in watched if each.contract.status is not Status.RETIRED):
        key = _major(health)
        if majors[key] > 1:  # files that share an id
            key += "".join(f"/{each.name}" for each in health.objects[:1])
        now[key], message = writer.update(key, health, before.get(key))
        if message:
            # New messages go before the all-clears, but never before an earlier message about the same contract.
            earlier = (place for place, each in enumerate(outbox, 1) if each.is_news or each.subject == message.subject)
            outbox.insert(max(earlier, default=0), message)
    outbox += (writer.no_longer_watched(key, told) for key, told in before.items() if key not in now and told.problems)
    recipient.told[scope] = now


def _major(health: ContractHealth) -> str:
    return f"{health.contract.id}/v{health.contract.version.major}"


def _scope(recipient: Recipient, project_health: ProjectHealth) -> str:
    """Names the pipeline.

    The name must not change when history or --target is turned on or off, as the record and the pager's keys use it.
    """
    project, defaults = project_health.project or "", recipient.default_targets
    if project_health.target and not project_health.steady_target:
        defaults[project] = project_health.target
    target = project_health.steady_target or defaults.get(project, "")
    named = f"{project}/{target}"
    return named if named in recipient.told or target != defaults.get(project) else f"{project}/"


@dataclass(frozen=True, slots=True)
class _Writer:
    scope: str
    project_health: ProjectHealth
    settings: Settings

    def update(self, key: str, health: ContractHealth, told: Notified | None) -> tuple[Notified, Message | None]:
        contract = health.contract
        name = plain(health.title if contract.options.expects else f"{health.title} {contract.version}", 80)
        old, checked = told or Notified(name), health.checked_at and health.checked_at.timestamp()
        if checked and old.seen and checked < old.seen:  # an older target folder
            return old, None
        finder = ProblemFinder(self.project_health.target, self.settings, self.project_health.settings_target)
        problems = sorted(finder.problems(health, old.problems), key=lambda problem: list(_WORDS).index(problem.level))
        known = {(each.key, each.level) for each in old.problems}
        began = [each for each in problems if (each.key, each.level) not in known]
        ended = list(_endings(health, old.problems, problems))
        missed = list(self._missed(health, old))
        notice = self._notice(contract.end_date)
        announced = [_end_date(health)] if notice and notice != old.notice else []
        notices = {f"{end.element} {near}": end for end in health.ends if (near := self._notice(end.at))}
        announced += (_element_end(end) for each, end in notices.items() if each not in old.element_notices)
        is_open, was_open = (any(each.level != "warning" for each in some) for some in (problems, old.problems))
        is_sound = not is_open and health.status in ("pass", "warn")
        had_incident = not self.project_health.has_history or any(clause.incidents for clause in health.clauses)
        ends_unknown_page = is_sound and had_incident and not old.pager_knows
        pager_knows = old.pager_knows or is_open or is_sound
        new = Notified(name, tuple(problems), checked or old.seen, notice, pager_knows, list(notices))
        if not (began or ended or missed or announced):
            return new, self._all_clear(key, name) if ends_unknown_page else None

        tone: Tone = "failure" if is_open else "warning" if problems else "success" if ended or missed else "info"
        heading = _WORDS[problems[0].level][0] if problems else "Recovered" if tone == "success" else "Ends soon"
        if tone == "success" and not missed and all(_UNCHECKED in line for line in ended):
            heading, tone = "No longer watched", "info"  # readers may still have the rows
        ongoing = [each for each in problems if each not in began]
        details = [*map(_line, began), *ended, *missed, *announced, *map(_line, ongoing)]
        message = self._message(key, f"{heading}: {name}", tone, details, list(self._footer(health)))
        if is_open and any(each.level != "warning" for each in began):
            message.incident = "open"
        elif not is_open and (was_open or missed or ends_unknown_page):
            message.incident = "closed"
        return new, message

    def no_longer_watched(self, key: str, told: Notified) -> Message:
        why = "It was retired or removed, or its alerts now go elsewhere. What was open is no longer followed here."
        message = self._message(key, f"No longer watched: {told.name}", "info", [why], [])
        message.incident = "closed"
        return message

    def _all_clear(self, key: str, name: str) -> Message:
        """Resolves a page that may still be open after the record was lost. A pager ignores this if no page is open."""
        message = self._message(key, f"No incident: {name}", "success", ["Nothing is open."], [])
        message.incident, message.is_news = "closed", False
        return message

    def _message(self, key: str, title: str, tone: Tone, details: list[str], footer: list[str]) -> Message:
        place = ", ".join(filter(None, [self.project_health.project, self.project_health.steady_target]))
        title = f"{title} ({plain(place, 50)})"
        return Message(f"{self.scope}/{key}", title, tone, details, footer, minute(self.project_health.now))

    def _missed(self, health: ContractHealth, old: Notified) -> Iterator[str]:
        """Describes the incidents that only history shows: those between two runs of `notify` or, with no record, those
        that just ended.
        """
        told_of = {(each.node, each.clause) for each in old.problems}
        lines = {}
        for clause in (each for each in health.clauses if (each.node, each.id) not in told_of):
            for start, end, reached, *_ in clause.incidents:
                if end and (start.timestamp() > old.seen if old.seen else end == self.project_health.as_of):
                    readers = "Readers had the rows." if reached else "No bad row is known to have been published."
                    line = f"{_place(clause.node, clause.id)} failed from {minute(start)} to {minute(end)}. {readers}"
                    lines[clause.node, clause.id] = line
        explained = {node for node, id_ in (*lines, *told_of) if id_ != BUILD}
        yield from (line for (node, id_), line in lines.items() if id_ != BUILD or node not in explained)

    def _notice(self, end: datetime | None) -> str | None:
        now = self.project_health.now
        near = (days for days in _NOTICE_DAYS if end and now < end <= now + timedelta(days=days))
        return next((f"{end} {days}" for days in near), None)

    def _footer(self, health: ContractHealth) -> Iterator[str]:
        if owner := health.contract.owner:
            yield f"Owner: {plain(owner.name, 60)}"
        # Dashboards and other projects come first, because their owners do not see dbt's log.
        nodes = [reader.node for reader in health.readers]
        nodes.sort(key=lambda node: node.kind != "exposure" and node.package == self.project_health.project)
        names = [plain(f"{node.title} ({node.owner})" if node.owner else node.title, 50) for node in nodes]
        if names := list(dict.fromkeys(names)):
            rest = f" and {len(names) - _MOST_READERS} more" if names[_MOST_READERS:] else ""
            yield f"Read by: {', '.join(names[:_MOST_READERS])}{rest}"
        if self.settings.site_url:
            yield f"{self.settings.site_url}/{health.path}"


def _place(node: str, clause: str) -> str:
    return f"• {plain(node, 80)} [{plain(clause, 80)}]"


def _line(problem: Problem) -> str:
    line = f"{_place(problem.node, problem.clause)}: {problem.text}. Since {problem.since}. {_WORDS[problem.level][1]}"
    return line.rstrip() + (f"\nSee the rows: {problem.command}" if problem.command else "")


def _endings(health: ContractHealth, before: Sequence[Problem], now: Sequence[Problem]) -> Iterator[str]:
    """A model that still does not build has not recovered, though another clause may stop it now."""
    passing = {(clause.node, clause.id) for clause in health.clauses if clause.status is Verdict.PASS}
    nodes, listed = {each.name for each in health.objects}, {(each.node, each.id) for each in health.clauses}
    for old in before:
        if any(new.key == old.key or (old.of_build and new.of_build and new.node == old.node) for new in now):
            continue
        if old.of_build and old.node in nodes:
            outcome = "no longer stops the build, which is published"
        elif old.clause == QUARANTINE and old.node in nodes:
            outcome = "holds no more rows, or the model no longer uses it"
        elif old.is_held and (old.node, old.clause) in listed:
            outcome = "held back no row of the last build"
        else:
            outcome = "passes again" if (old.node, old.clause) in passing else _UNCHECKED
        yield f"{_place(old.node, old.clause)} {outcome}. It began on {old.since}."


def _end_date(health: ContractHealth) -> str:
    end, successor = health.contract.end_date, health.successor
    assert end
    next_step = f"Its readers must move to version {successor.version}." if successor else "No version replaces it."
    return f"• This version ends on {day(end)}. {next_step}"


def _element_end(end: ElementEnd) -> str:
    readers = f"It is still read by {plain(', '.join(end.readers))}." if end.readers else "No known model reads it."
    return f"• {plain(end.element, 80)} ends on {day(end.at)}. {readers}"
