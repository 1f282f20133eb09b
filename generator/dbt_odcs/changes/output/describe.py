"""Puts reviews into words and into JSON."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

from dbt_odcs.changes.consumers.impact import node_name
from dbt_odcs.changes.review import Comparison, Consumer, Finding, Review, Shortfall
from dbt_odcs.changes.rulebook import DATA, Bump
from dbt_odcs.diagnostics import Diagnostic, Location, Severity
from dbt_odcs.model import Status
from dbt_odcs.model.settings import Tolerance, Waiver

# Wraps each piece of text that comes from a contract, a manifest or the settings.
Quote = Callable[[str], str]
_LONGEST_VALUE = 120


def in_backticks(text: str) -> str:
    return f"`{text}`"


def what_changed(finding: Finding, quote: Quote) -> str:
    change = finding.change
    if change.wording:
        return f"{quote(change.element)}: {change.wording}"
    values = " -> ".join(quote(_shortened(value)) if value else "none" for value in (change.old, change.new))
    subject = f"{quote(change.subject)} " if change.subject else ""
    since = f" since {quote(finding.since)}" if finding.since else ""
    return f"{quote(change.element)}: {change.rule.summary}{since} ({subject}{values})"


def consequence(finding: Finding, quote: Quote) -> str:
    breaks = " and ".join(f"old {side}" for side in finding.change.rule.breaks)
    parts = [f"breaks {breaks}"] * bool(breaks)
    if waiver := finding.waiver:
        parts.append(f"waived{f' until {waiver.expires}' if waiver.expires else ''}: {quote(waiver.reason)}")
    elif finding.needs:
        parts.append(f"needs a {finding.needs!s} version")
    return "; ".join(parts)


def remedy(finding: Finding) -> str:
    change = finding.change
    if change.remedy or change.rule.fails or finding.warns:
        return change.remedy or change.rule.remedy
    if finding.needs is Bump.MAJOR and change.rule.breaks == (DATA,):
        why = "It harms no reader: it fails only because `compatibility` is `full` or `backward`, and not `forward`."
        return f"{why} {change.rule.remedy} Or make the change in a new major version, with `dbt-odcs bump`."
    if finding.needs is Bump.MAJOR:
        return f"{change.rule.remedy} Or make the change in a new major version, with `dbt-odcs bump`."
    advice = change.rule.remedy if change.rule.cautions_readers else ""
    return f"Release it as a {finding.needs!s} version. {advice}".strip() if finding.needs else ""


def as_diagnostic(finding: Finding) -> Diagnostic:
    message = "; ".join(filter(None, [what_changed(finding, in_backticks), consequence(finding, in_backticks)]))
    severity = Severity.ERROR if finding.fails else Severity.WARNING if finding.warns else Severity.NOTE
    hint = remedy(finding) if finding.fails or finding.warns else ""
    if finding.change.rule.cautions_readers:
        hint = finding.change.rule.remedy
    return Diagnostic(finding.change.at, severity, finding.change.rule.id, message, hint)


def headline(review: Review, quote: Quote) -> str:
    old, new = (quote(str(contract.version)) if contract else "" for contract in (review.old, review.new))
    versions = f"{old} -> {new}" if old and new else f"{new} added" if new else f"{old} removed"
    is_retired = review.old is not None and review.old.status is Status.RETIRED
    is_internal = (review.old or review.contract).is_internal
    kind = "a retired" if is_retired else "an internal" if is_internal else "a draft or 0.x"
    excuse = f" as {kind} version" if review.exempt else ""
    outcome = "fails" if review.fails else "passes with warnings" if review.warns else f"passes{excuse}"
    needs = f"; its changes need a {review.needs!s} version" if review.needs and not review.exempt else ""
    return f"{quote(review.contract.id)} {versions}: {outcome}{needs}"


def consumer_line(consumer: Consumer, quote: Quote) -> str:
    node = consumer.node
    pin = (
        f"pins {quote(f'{consumer.model} v{consumer.pin}')}"
        if consumer.pin
        else f"uses {quote(consumer.model)} unpinned"
    )
    pin = f"uses the source {quote(consumer.source)}" if consumer.source else pin
    parts = [
        f"owner {quote(node.owner)}" if node.owner else "no owner",
        f"{pin} through {quote(consumer.through)}" if consumer.through else pin,
        f"reads {', '.join(map(quote, consumer.reads))}" if consumer.reads else "",
        f"cannot tell which columns it needs ({consumer.doubt})" if consumer.doubt else "",
    ]
    return f"{node.kind} {quote(node_name(node))}: {'; '.join(filter(None, parts))}"


def unaffected_line(review: Review, quote: Quote) -> str:
    return f"Reading no changed column: {', '.join(quote(node_name(node)) for node in review.unaffected)}"


def shortfall_line(shortfall: Shortfall, quote: Quote) -> str:
    expectation = shortfall.expectation
    owner = f"owner {quote(expectation.owner.name)}" if expectation.owner else "no owner"
    clause = what_changed(Finding(shortfall.change, Bump.NONE, False), quote)
    if shortfall.pending:
        change = shortfall.change
        wish = " ".join(quote(part) for part in (change.element, change.subject, change.old) if part)
        clause = f"{wish}, which the contract does not promise"
    verb = "waits for" if shortfall.pending else "relies on"
    return f"{quote(expectation.name or expectation.id)} ({owner}) {verb} {clause}"


def shortfall_diagnostic(shortfall: Shortfall) -> Diagnostic:
    message = shortfall_line(shortfall, in_backticks)
    if shortfall.pending:
        return Diagnostic(shortfall.expectation.at, Severity.NOTE, "expectation-pending", message)
    hint = f"Keep it, or ask the consumer to change {shortfall.expectation.path}. No waiver applies."
    severity = Severity.ERROR if shortfall.fails else Severity.NOTE
    return Diagnostic(shortfall.change.at, severity, "expectation-broken", message, shortfall.change.remedy or hint)


def shortfall_data(shortfall: Shortfall, locate: Callable[[Location], Location]) -> dict[str, Any]:
    expectation, change = shortfall.expectation, shortfall.change
    return {
        "consumer": expectation.name or expectation.id,
        "owner": expectation.owner and expectation.owner.name,
        "path": locate(expectation.at).path,
        "rule": change.rule.id,
        "element": change.element,
        "subject": change.subject or None,
        "pending": shortfall.pending,
        "fails": shortfall.fails,
    }


def exception_line(exception: Waiver | Tolerance, quote: Quote) -> str:
    if isinstance(exception, Waiver):
        what = f"Waiver of {quote(exception.rule)} for {quote(exception.element)}"
    else:
        rows = "any breach" if exception.max_rows is None else f"up to {exception.max_rows} rows"
        where = f" on {quote(exception.target)}" if exception.target else ""
        what = f"Tolerance of {rows} of {quote(exception.clause)} in {quote(exception.model)}{where}"
    until = f"until {exception.expires}" if exception.expires else "with no expiry"
    return f"{what}, {until}: {quote(' '.join(exception.reason.split()))}"


def summary(comparison: Comparison) -> Iterator[str]:
    reviews = comparison.reviews
    if comparison.exceptions:
        yield "New waivers and tolerances:"
        yield from (f"  {exception_line(each, str)}" for each in comparison.exceptions)
    for review in reviews:
        yield headline(review, str)
        if review.consumers:
            yield "  Who is affected:"
            yield from (f"    {consumer_line(consumer, str)}" for consumer in review.consumers)
        if review.unaffected:
            yield f"  {unaffected_line(review, str)}"
    if not reviews:
        yield "No changes to contracts." if comparison.of_project else "No changes."
    if any(finding.fails or finding.warns for finding in comparison.findings):
        yield "For a deliberate exception, add `{rule: RULE, element: ELEMENT, reason: WHY}` to the setting `waivers`."


def as_data(review: Review, locate: Callable[[Location], Location]) -> dict[str, Any]:
    return {
        "id": review.contract.id,
        "path": locate(review.contract.at).path,
        "old_version": str(review.old.version) if review.old else None,
        "new_version": str(review.new.version) if review.new else None,
        "needs": str(review.needs),
        "fails": review.fails,
        "changes": [finding_data(finding, locate) for finding in review.findings],
        "consumers": list(map(consumer_data, review.consumers)),
        "unaffected": [node.unique_id for node in review.unaffected],
    }


def exception_data(exception: Waiver | Tolerance) -> dict[str, Any]:
    return {"kind": type(exception).__name__.lower()} | {
        key: each for key, each in asdict(exception).items() if key != "at"
    }


def finding_data(finding: Finding, locate: Callable[[Location], Location]) -> dict[str, Any]:
    change, waiver = finding.change, finding.waiver
    return {
        "rule": change.rule.id,
        **locate(change.at)._asdict(),
        "element": change.element,
        "subject": change.subject or None,
        "old": change.old,
        "new": change.new,
        "since": finding.since,
        "breaks": list(change.rule.breaks),
        "needs": str(finding.needs),
        "fails": finding.fails,
        "waiver": waiver and {"reason": waiver.reason, "expires": waiver.expires},
        "remedy": remedy(finding),
    }


def consumer_data(consumer: Consumer) -> dict[str, Any]:
    return {
        "unique_id": consumer.node.unique_id,
        "owner": consumer.node.owner,
        "model": consumer.model,
        "pin": consumer.pin,
        "reads": list(consumer.reads),
        "through": consumer.through,
        "doubt": consumer.doubt,
    }


def _shortened(value: str) -> str:
    value = " ".join(value.split()) or repr(value)
    return value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE - 3]}..."
