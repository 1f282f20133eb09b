import pytest
import yaml

from harness.project import contract, options
from reading import read
from rule_fixtures import findings

COLUMNS = [{"name": name, "physicalType": "timestamp"} for name in ("sent", "arrived", "stored")]
DEADLINE = {"property": "timeOfAvailability", "value": "09:00-08:00", "element": "sent"}
LATENCY = {"property": "latency", "value": "2h", "element": "sent"}
RATE = {"property": "throughput", "value": 100, "unit": "rows/day", "element": "sent"}
ERRORS = {"property": "errorRate", "value": 1, "unit": "percent"}


def of_rows(arrived_at="arrived", **chosen):
    return {**LATENCY, "customProperties": options(arrived_at=arrived_at, **chosen)}


def promised(level):
    return read(yaml.safe_dump(contract("orders", COLUMNS, slaProperties=[level])))


def rules(old, new):
    return {each.change.rule.id for each in findings([promised(old)], [promised(new)])}


@pytest.mark.parametrize(
    ("loose", "tight"),
    [
        (DEADLINE, {**DEADLINE, "value": "08:30-08:00"}),
        ({**LATENCY, "schedule": "0 9 * * 1-5"}, LATENCY),
        (RATE, {**RATE, "value": 200}),
        (ERRORS, {**ERRORS, "value": 0.5}),
        ({**ERRORS, "element": "sent"}, ERRORS),
        (of_rows(percentile=95), of_rows()),
        (of_rows(), {**of_rows(), "value": "1h"}),
    ],
)
def test_each_has_a_direction(loose, tight):
    assert {rule for rule in rules(loose, tight) if rule.startswith("service")} == {"service-level-tightened"}
    assert {rule for rule in rules(tight, loose) if rule.startswith("service")} == {"service-level-loosened"}
    assert "unrecognized-change" not in rules(loose, tight)


@pytest.mark.parametrize(
    ("old", "new"),
    [(DEADLINE, {**DEADLINE, "value": "09:00"}), (RATE, {**RATE, "unit": "rows/week"}), (of_rows(), of_rows("stored"))],
)
def test_another_zone_period_or_column_has_none(old, new):
    assert "unrecognized-change" in rules(old, new)


def test_a_percentile_is_not_also_metadata():
    assert "metadata-changed" not in rules(of_rows(percentile=95), of_rows(percentile=99))


def test_another_spelling_of_a_schedule_is_no_change():
    assert rules({**LATENCY, "schedule": "0 9 * * 1-5"}, {**LATENCY, "schedule": "0 9 * * MON-FRI"}) == set()


@pytest.mark.parametrize(
    ("level", "problem"),
    [
        ({**DEADLINE, "value": "09:00-17:00"}, "is not a time of day"),
        ({**RATE, "unit": "MB/s"}, "is not a number of"),
        ({"property": "errorRate", "value": 0.1}, "has no unit"),
    ],
)
def test_a_value_that_cannot_be_read_is_reported(level, problem):
    assert problem in promised(level).service_levels[0].problem


@pytest.mark.parametrize(("time", "is_weakened"), [("sent", True), ("arrived", False)])
def test_a_time_that_becomes_sensitive_switches_the_anomalies_off(time, is_weakened):
    old, new = (
        read(yaml.safe_dump(contract("orders", columns, customProperties=options(anomalies={"time": time}))))
        for columns in (COLUMNS, [{**COLUMNS[0], "classification": "pii"}, *COLUMNS[1:]])
    )
    assert ("guard-weakened" in {each.change.rule.id for each in findings([old], [new])}) == is_weakened


@pytest.mark.parametrize(
    ("change", "is_weakened"),
    [
        ({"classification": "pii"}, True),
        ({"unique": True}, True),
        ({"enum": [{"value": number} for number in range(51)]}, True),
        ({"description": "In euros."}, False),
    ],
)
def test_an_edit_that_takes_a_columns_monitor_away_weakens_the_guard(change, is_weakened):
    amount, watched = {"name": "amount", "physicalType": "integer"}, options(anomalies={"time": "sent"})
    old, new = (
        read(yaml.safe_dump(contract("orders", [*COLUMNS, column], customProperties=watched)))
        for column in (amount, amount | change)
    )
    assert ("guard-weakened" in {each.change.rule.id for each in findings([old], [new])}) == is_weakened
