import macro_tables


def test_the_macros_have_the_generator_s_patterns_and_units():
    assert macro_tables.FILE.read_text(encoding="utf-8") == macro_tables.text(), macro_tables.__doc__
