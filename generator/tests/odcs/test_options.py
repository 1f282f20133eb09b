from dataclasses import fields

from dbt_odcs.model.options import CHANGE_CLASSES, ChangeClass, Options, options_in
from dbt_odcs.odcs.options import _READERS

NAMES = {each.name for each in fields(Options) if not each.name.startswith("_")}


def test_each_option_declares_its_class_of_change():
    assert {name for name, change in CHANGE_CLASSES.items() if isinstance(change, ChangeClass)} == NAMES


def test_each_option_has_a_place_and_a_reader():
    assert {name for scope in ("contract", "object", "property", "sla") for name in options_in(scope)} == NAMES
    assert _READERS.keys() == NAMES
