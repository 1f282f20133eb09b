import re
from pathlib import Path

import pytest

from dbt_odcs.model import Settings
from dbt_odcs.model.privacy import any_sensitive
from dbt_odcs.model.settings import SENSITIVE


@pytest.mark.parametrize(
    "label",
    ["PII", "pii:email", "has_pii", "containsPII", "PIIData", "ePHI", "pii2", "Top Secret", "non-public personal"],
)
def test_a_whole_word_makes_a_label_sensitive(label):
    assert any_sensitive([label], Settings())


@pytest.mark.parametrize(
    "label",
    ["geographic", "unrestricted", "personalised", "secretary", "non-pii", "nonPII", "Not sensitive", "internal"],
)
def test_part_of_a_word_or_a_denial_does_not(label):
    assert not any_sensitive([label], Settings())


def test_the_setting_replaces_the_words():
    settings = Settings(sensitive=("tier 1", "Persönlich", "-"))
    labels = ["Tier-1", "tier1", "tier 10", "PERSÖNLICH", "pii"]
    assert [label for label in labels if any_sensitive([label], settings)] == ["Tier-1", "tier1", "PERSÖNLICH"]


def test_the_macros_have_the_same_default():
    macro = (Path(__file__).parents[4] / "macros/privacy/sensitive.sql").read_text()
    assert re.search(r"_setting\('sensitive', (\[.*?\])", macro)[1] == str(list(SENSITIVE))
