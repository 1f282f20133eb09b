import pytest

from dbt_odcs.report.wording import budget_left, quantity


@pytest.mark.parametrize(
    ("number", "unit", "limit", "text"),
    [
        (0, "rows", 0, "0 rows"),
        (1, "rows", 0, "1 row"),
        (12_000, "rows", None, "12,000 rows"),
        (99.9996, "percent", 100, "99.9996%"),
        (0.0004, "percent", 0, "0.0004%"),
        (21_640, "seconds", 21_600, "6.01 h"),
        (None, "rows", 0, ""),
    ],
)
def test_a_quantity_is_never_rounded_onto_its_limit(number, unit, limit, text):
    assert quantity(number, unit, limit) == text


@pytest.mark.parametrize(
    ("percent", "text"),
    [(None, ""), (40, "40%"), (0, "0%"), (-25, "None, 25% over"), (-1150, "None, spent 12.5 times")],
)
def test_an_overspent_budget_is_not_a_negative_percentage(percent, text):
    assert budget_left(percent) == text
