"""Records what each variable's addresses have received, and what is still undelivered. No address is stored."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal

FORMAT = 1
Level = Literal["breached", "blocked", "error", "warning"]
Tone = Literal["failure", "warning", "success", "info"]


@dataclass(frozen=True, slots=True)
class Problem:
    node: str
    clause: str
    of_build: bool  # it is about the last attempt, not about what readers have
    level: Level
    since: str
    text: str
    command: str | None = None
    is_held: bool = False  # its rows are in quarantine, where a test does not see them

    @property
    def key(self) -> tuple[str, str, bool]:
        return self.node, self.clause, self.of_build


@dataclass(frozen=True, slots=True)
class Notified:
    """What was last sent about one major version of a contract, on one target."""

    name: str
    problems: tuple[Problem, ...] = ()
    seen: float | None = None  # the time of its newest result
    notice: str | None = None  # its end date, and how near it was
    pager_knows: bool = False  # not while an incident from before this record may be open there
    element_notices: list[str] = field(default_factory=list)  # as `notice`, for each column that ends


@dataclass(slots=True)
class Message:
    """`details` are cut from the end where a service has no room for them all."""

    subject: str  # the same for every message about a contract, so that a pager can match an end to its beginning
    title: str
    tone: Tone
    details: list[str]
    footer: list[str]
    written: str
    incident: Literal["open", "closed"] | None = None  # None for news that neither pages anyone nor ends a page
    is_news: bool = True  # not an all-clear, which only a pager gets
    delivered_to: list[int] = field(default_factory=list)  # places among the variable's addresses
    is_late: bool = False

    def body(self, room: int = 4000, line_break: str = "\n") -> str:
        late = [f"Delayed: this was true at {self.written}."] * self.is_late
        for count in range(len(self.details), 0, -1):
            rest = [f"And {len(self.details) - count} more."] * (count < len(self.details))
            text = "\n".join([*late, *self.details[:count], *rest, *self.footer]).replace("\n", line_break)
            if len(text) <= room:
                break
        return text[:room]


@dataclass(slots=True)
class Recipient:
    told: dict[str, dict[str, Notified]] = field(default_factory=dict)  # by project and target, then by contract
    outbox: list[Message] = field(default_factory=list)
    default_targets: dict[str, str] = field(default_factory=dict)  # by project, that of the runs without --target


def dump_state(recipients: dict[str, Recipient]) -> str:
    listed = {name: asdict(recipient) for name, recipient in recipients.items()}
    return json.dumps({"format": FORMAT, "recipients": listed}, indent=1) + "\n"


def load_state(content: bytes) -> dict[str, Recipient]:
    data = json.loads(content)
    if data["format"] != FORMAT:
        raise ValueError(f"it has format {data['format']}, and this dbt-odcs reads format {FORMAT}")
    recipients = {}
    for name, each in data["recipients"].items():
        outbox = [Message(**message) for message in each["outbox"]]
        recipient = recipients[name] = Recipient({}, outbox, dict(each.get("default_targets", {})))
        for scope, contracts in each["told"].items():
            recipient.told[scope] = {
                key: Notified(**{**told, "problems": tuple(Problem(**problem) for problem in told["problems"])})
                for key, told in contracts.items()
            }
    return recipients
