"""Real Apprise, against servers on loopback."""

import json
import logging
import re
import socket

import pytest
import yaml

from dbt_odcs.alerts import delivery
from dbt_odcs.alerts.state import Message
from dbt_odcs.alerts.text import plain
from dbt_odcs.report.next_steps import argument
from harness.inboxes import inbox, stand_in_for_vendors

MARKUP = (
    "<!channel> <@U1> @everyone @here <at>ann</at> <b>x</b> *b* _i_ __u__ ~~s~~ ||p|| `c` [a](https://example.com)"
    " &lt;!here&gt; :fire:\r\nBcc: ann@example.com\n# heading \u202e"
)
ACTIVE = re.compile(r"<[!@]|<at|<b>|&lt;|@\w|\*|_i_|__|~~|\|\||`|\]\(|s://example|:fire:|\n#|\nBcc|\u202e")
SERVICES = {
    "slack": "https://hooks.slack.com/services/T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
    "slack blocks": "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ?blocks=yes&format=markdown",
    "teams": "workflows://127.0.0.1/workflow1/signature1",
    "discord": f"discord://{'1' * 24}/{'t' * 64}",
    "discord embeds": f"discord://{'1' * 24}/{'t' * 64}?format=markdown",
    "pagerduty": "pagerduty://routing@dummy",
}


@pytest.fixture(autouse=True)
def hook(monkeypatch):
    with inbox() as server:
        stand_in_for_vendors(server, monkeypatch)
        yield server


def message(title, subject="orders", incident="open", details=("one",)):
    return Message(subject, title, "failure", list(details), ["Owner: checkout"], "noon", incident)


def deliver(outbox, *addresses):
    return delivery.deliver({"URL": outbox}, {"URL": " ".join(addresses)})


def texts(value):
    if isinstance(value, dict | list):
        return [text for each in (value.values() if isinstance(value, dict) else value) for text in texts(each)]
    return [value] if isinstance(value, str) and "Bcc" in value else []


@pytest.mark.parametrize("service", SERVICES)
def test_a_contracts_text_mentions_nobody_and_formats_nothing(hook, service):
    assert not deliver([message(plain(MARKUP), details=[plain(MARKUP)])], SERVICES[service])[0].waiting
    [request] = hook.take()
    assert texts(request)
    assert [ACTIVE.findall(text.replace("&amp;", "&")) for text in texts(request)] == [[]] * len(texts(request))
    assert not re.search("mention|entities", json.dumps(request))


@pytest.mark.parametrize("format_", ["", "&format=html"])
def test_mail_gets_no_tag_and_no_header_from_a_contract(format_):
    with inbox("mail") as server:
        address = f"mailto://{server.host}?from=dbt@example.com&to=data@example.com&smtp=127.0.0.1{format_}"
        deliver([message(plain(MARKUP), details=[plain(MARKUP), "--args '{model: orders}'"])], address)
    [mail] = server.take()
    body = mail.get_body().get_content()
    assert (mail["Bcc"], ACTIVE.findall(mail["Subject"] + body)) == (None, [])
    assert format_ or "--args '{model: orders}'" in body


@pytest.mark.parametrize("service", ["discord", "discord embeds"])
def test_discord_underlines_nothing_between_two_of_dbts_names(hook, service):
    names = plain("Bcc stg_shop__orders stg_shop__items")
    deliver([message(names, details=[names])], SERVICES[service])
    shown = "".join(texts(hook.take()))
    assert ("__" in shown, shown.replace("\\_", "_").count(names)) == (False, 2)


def test_ordinary_text_is_left_alone():
    text = "order_id,line_no.unique: 12.5% at 06:00, it promises at most 5% (R&D) a__b [items[].qty] 注文"
    assert plain(text) == text


@pytest.mark.parametrize(
    "value", ["amount.minimum", "_loaded__at.required", "a,b.unique", "no", "1", "it's 🙂\\", MARKUP]
)
def test_an_argument_is_inert_and_keeps_its_value(value):
    assert yaml.safe_load(f"{{clause: {argument(value)}}}") == {"clause": value}
    assert plain(argument(value), 1000) == argument(value)
    assert "'" not in argument(value)


def test_a_pager_resolves_what_it_triggered_and_gets_no_other_news(hook):
    outbox = [message("Breached"), message("Breached", "payments"), message("Warning", incident=None)]
    outbox.append(message("Recovered", incident="closed"))
    deliver(outbox, SERVICES["pagerduty"])
    events = hook.take()
    assert [event["event_action"] for event in events] == ["trigger", "trigger", "resolve"]
    assert events[0]["dedup_key"] == events[2]["dedup_key"] != events[1]["dedup_key"]
    assert (events[0]["payload"]["severity"], outbox) == ("critical", [])


def test_a_long_message_fits_the_service_and_keeps_its_footer(hook):
    deliver([message("Breached", details=[f"{number} {'x' * 200}" for number in range(50)])], SERVICES["pagerduty"])
    summary = hook.take()[0]["payload"]["summary"]
    assert len(summary) <= 1024
    assert summary.endswith("x\nAnd 46 more.\nOwner: checkout")


def test_a_dead_address_is_tried_once_and_causes_no_repeat_on_another(hook):
    outbox, tries = [message("Breached"), message("Recovered")], []
    with inbox() as other:
        other.answer = lambda body: tries.append(body) or 503
        deliver(outbox, hook.address, f"{other.address}?optional=yes")
        assert (hook.titles(), len(tries)) == (["Breached", "Recovered"], 1)
        deliver(outbox)  # the variable is not set
        other.answer = lambda body: 200
        deliver(outbox, hook.address, other.address)
        assert "Delayed" in other.received[0]["message"]
        assert (hook.titles(), other.titles(), outbox) == ([], ["Breached", "Recovered"], [])


def test_a_message_that_is_always_refused_holds_up_no_other_contract(hook):
    hook.answer = lambda body: 400 if body["title"] == "Refused" else 200
    outbox = [message("Refused"), message("Recovered"), message("Breached", "payments")]
    deliver(outbox, hook.address)
    deliver(outbox, hook.address)
    assert (hook.titles(), [each.title for each in outbox]) == (["Breached"], ["Refused", "Recovered"])


def test_an_answer_that_never_ends_is_given_up(hook, monkeypatch):
    monkeypatch.setattr(delivery, "PATIENCE", 0.3)
    hook.answer, outbox = lambda body: "trickle", [message("Breached"), message("Recovered")]
    [destination] = deliver(outbox, hook.address)
    assert (destination.is_silent, len(outbox)) == (True, 2)


def test_no_address_is_logged(hook, caplog, capfd, recwarn):
    caplog.set_level(logging.DEBUG)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refused = f"json://ann:t0ps3cret@127.0.0.1:{closed.getsockname()[1]}"
        found = deliver([message("Breached")], hook.address, refused, "slack://t0ps3cret", "nothing://t0ps3cret")
    assert [len(each.waiting) for each in found] == [0, 1, 1, 1]
    assert (caplog.text, *capfd.readouterr(), recwarn.list) == ("", "", "", [])
