import click

from dbt_odcs.odcs.editor_schema import editor_schema


@click.command("schema", context_settings={"help_option_names": ["-h", "--help"]})
def command() -> None:
    """Print the JSON Schema of a contract, with the `dbt` options, for your editor."""
    click.echo(editor_schema(), nl=False)
