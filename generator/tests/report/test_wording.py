import pytest

from dbt_odcs.report.wording import quantity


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
