import private_macros


def test_dbt_docs_hides_every_private_macro():
    assert private_macros.FILE.read_text(encoding="utf-8") == private_macros.text(), private_macros.__doc__
