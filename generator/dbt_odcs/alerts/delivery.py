"""Sends messages through Apprise. What it logs, warns of or raises is dropped, as that may hold an address."""

import hashlib
import logging
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from dbt_odcs.alerts.state import Message
from dbt_odcs.alerts.text import for_discord
from dbt_odcs.diagnostics import NOWHERE, CannotProceed

PATIENCE = 10  # seconds for one message, however slowly a server answers


@dataclass(slots=True)
class Destination:
    """One address, and the messages that it has not received yet."""

    variable: str
    place: int
    service: Any  # None if Apprise cannot read the address
    waiting: list[Message]
    sent: list[Message] = field(default_factory=list)
    tried_at: float = field(default_factory=time.monotonic)
    is_silent: bool = False

    @property
    def name(self) -> str:
        return f"address {self.place + 1} of {self.variable}" if self.place > 0 else self.variable

    def send_all(self) -> None:
        """Sends the messages in order, and stops at the first failure, so that a dead server causes only one wait."""
        with suppress(Exception):
            while self.waiting and not self.is_silent:
                self.tried_at, message = time.monotonic(), self.waiting[0]
                if not _send(self.service, message):
                    return
                message.delivered_to.append(self.place)
                self.sent.append(message)
                del self.waiting[0]


def require_apprise() -> None:
    if find_spec("apprise") is None:
        hint = "Install dbt-odcs with its `alerts` extra, or run `pip install apprise`."
        raise CannotProceed.because(NOWHERE, "missing-extra", "Sending alerts needs the `apprise` library", hint)


def deliver(outboxes: Mapping[str, list[Message]], environment: Mapping[str, str]) -> list[Destination]:
    """Sends to every address in parallel.

    Each variable's outbox keeps the messages that one of its addresses did not receive.
    """
    with _silence():
        by_variable = {name: _destinations(name, environment.get(name, ""), box) for name, box in outboxes.items()}
        destinations = [each for several in by_variable.values() for each in several]
        # Apprise's own time limit leaves a thread that Python waits for when it exits.
        threads = [(each, threading.Thread(target=each.send_all, daemon=True)) for each in destinations if each.service]
        for destination, thread in threads:
            destination.tried_at = time.monotonic()
            thread.start()
        for destination, thread in threads:
            while thread.is_alive() and (left := destination.tried_at + PATIENCE - time.monotonic()) > 0:
                thread.join(left)
            destination.is_silent = thread.is_alive()
    for name, outbox in outboxes.items():
        outbox[:] = _left_over(outbox, by_variable[name])
    return destinations


def _destinations(variable: str, addresses: str, outbox: list[Message]) -> list[Destination]:
    from apprise import Apprise, AppriseAsset
    from apprise.utils.parse import parse_urls

    asset, found = AppriseAsset(app_id="dbt-odcs", app_desc="dbt-odcs", image_url_mask="", image_url_logo=""), []
    # With no address, nothing counts as delivered, because it is unknown how many addresses the variable should have.
    listed: list[str] = parse_urls(addresses)  # type: ignore[no-untyped-call]
    for place, address in list(enumerate(listed)) or [(-1, "")]:
        service = None
        with suppress(Exception):
            service = Apprise.instantiate(address, asset=asset)
        is_pager = _is_pager(service)
        wanted = (each for each in outbox if (each.incident if is_pager else each.is_news))
        waiting = [each for each in wanted if place not in each.delivered_to]
        found.append(Destination(variable, place, service, waiting))
    return found


def _left_over(outbox: list[Message], destinations: list[Destination]) -> list[Message]:
    """Returns the undelivered messages.

    A contract whose message failed goes last, so that a message that a service always refuses cannot hold up the
    others.
    """
    failed = {message.subject for each in destinations if each.service for message in each.waiting[:1]}
    lacking = {id(message) for each in destinations for message in each.waiting}
    left = [message for message in outbox if id(message) in lacking]
    for message in left:
        message.is_late = True
    return sorted(left, key=lambda message: message.subject in failed)


def _is_pager(service: Any) -> bool:
    """PagerDuty, and the services whose plugins open and resolve an incident by a key as its plugin does."""
    return hasattr(service, "dedup") and hasattr(service, "action")


def _send(service: Any, message: Message) -> bool:
    tone = message.tone
    if _is_pager(service):
        service.action, service.dedup = "map", hashlib.sha256(message.subject.encode()).hexdigest()[:32]
        tone = "failure" if message.incident == "open" else "success"
    is_markdown = service.resolve_format("text") == "markdown"
    title = message.title
    body = message.body(min(service.body_maxlen - len(title) - 2, 4000), "\n\n" if is_markdown else "\n")
    if service.service_name == "Discord":  # Apprise escapes the body of an embed, and nothing else
        title, body = for_discord(title), body if is_markdown else for_discord(body)
    return bool(service.notify(body=body, title=title, notify_type=tone, body_format="text"))


@contextmanager
def _silence() -> Iterator[None]:
    logging.disable()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)
