"""What `explain` and `lint` say of tolerances. Only this depends on the date."""

from collections.abc import Collection, Sequence
from datetime import date, datetime, timezone

from dbt_odcs.cli.invocation import Invocation
from dbt_odcs.diagnostics import Diagnostic, Diagnostics
from dbt_odcs.model import Contract, Settings
from dbt_odcs.odcs.lint.findings import EXPIRED_TOLERANCE
from dbt_odcs.project.files.root import Project


def list_tolerances(run: Invocation, settings: Settings, models: Collection[str] | None) -> None:
    """Those in force, on these models or on all."""
    current = [each for each in settings.all_tolerances() if each.expires >= _today()]
    listed = [each for each in current if models is None or each.model in models]
    keys = ("model", "clause", "max_rows", "expires", "reason", "target")
    run.data["tolerances"] = [{key: getattr(each, key) for key in keys} for each in listed]
    if not listed:
        return
    run.say("Tolerances in force")
    replacing = ", ".join(name for name, target in settings.targets.items() if "tolerances" in target)
    for each in listed:
        rows = "any breach" if each.max_rows is None else f"at most {each.max_rows} row{'s' * (each.max_rows != 1)}"
        where = f", on {each.target}" if each.target else f", but not on {replacing}" if replacing else ""
        line = f"  {each.model}: {each.clause}  {rows} until {each.expires}{where}: {each.reason}"
        run.say(" ".join(line.splitlines()))
    run.say("")


def lint_tolerances(project: Project | None, contracts: Sequence[Contract], errors: Diagnostics) -> list[Diagnostic]:
    """Gives the warnings. What would stop `generate` goes into `errors`."""
    tolerances = project.settings.all_tolerances() if project else []
    if project and tolerances:
        from dbt_odcs.project.commands.generate import check_project_tolerances  # slow to import, and seldom needed

        check_project_tolerances(project, contracts, errors)
    return [
        EXPIRED_TOLERANCE.broken(
            each.at, f"The tolerance of `{each.clause}` on `{each.model}` expired on {each.expires}"
        )
        for each in tolerances
        if each.expires < _today()
    ]


def _today() -> date:
    return datetime.now(timezone.utc).date()
