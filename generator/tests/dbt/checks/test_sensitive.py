import pytest

from dbt_odcs.model import Settings
from dbt_odcs.model.privacy import any_sensitive
from sensitive_labels import CASES


@pytest.mark.parametrize(("settings", "sensitive", "harmless"), CASES)
def test_a_whole_word_that_is_not_denied_makes_a_label_sensitive(settings, sensitive, harmless):
    assert [label for label in sensitive + harmless if any_sensitive([label], Settings(**settings))] == sensitive
