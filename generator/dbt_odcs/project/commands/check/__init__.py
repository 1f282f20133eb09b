"""`dbt-odcs check`: checks a file or a Postgres database against a contract, in a temporary dbt project."""
