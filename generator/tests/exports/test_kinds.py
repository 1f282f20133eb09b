"""Every format has a decision for every kind of clause, and reports a kind that it does not know."""

from decimal import Decimal
from pathlib import Path

import pytest
import yaml

from dbt_odcs.clauses import Clause, clauses_of, kinds
from dbt_odcs.exports import ledger
from dbt_odcs.exports.formats import FORMATS
from dbt_odcs.model import Check, ClauseKind
from dbt_odcs.model.kinds import Grain, Tighter
from exporting import column, export, export_orders, write_contract
from harness.project import contract

DECISIONS = yaml.safe_load((Path(__file__).parent / "kinds.yaml").read_text(encoding="utf-8"))
SAMPLES = {keyword: decision for keyword, decision in DECISIONS.items() if decision}
POSTGRES = ("--adapter", "postgres")
formats_that_check = pytest.mark.parametrize("format_", [name for name in FORMATS if name != "backstage"])


def test_every_kind_has_a_decision():
    assert DECISIONS.keys() == kinds.KINDS.keys(), "Say in kinds.yaml which exports hold the kind."


def orders(of="integer", table=None, sla=None, held_by=(), **keywords):
    properties = [column("v", of, **keywords), column("at", "timestamptz")]
    return contract("orders", properties, table=table or {}, slaProperties=[sla] if sla else [])


def exported(folder, format_, document):
    write_contract(folder, document)
    found = export(folder, format_, *POSTGRES)
    return found.messages(), [file.read_bytes() for file in found.out.rglob("*.*")]


@formats_that_check
def test_a_format_holds_or_reports_each_kind(tmp_path, format_):
    found = {}
    for keyword, sample in SAMPLES.items():
        known, without = exported(
            tmp_path, format_, orders(of=sample.get("of", "integer") if keyword != "column" else "text")
        )
        messages, files = exported(tmp_path, format_, orders(**sample))
        found[keyword] = "reported" if set(messages) - set(known) else "held" if files != without else "dropped"
    assert found == {keyword: "held" if format_ in each["held_by"] else "reported" for keyword, each in SAMPLES.items()}


@formats_that_check
@pytest.mark.parametrize(
    ("grain", "like"),
    [(Grain.TABLE, {}), (Grain.ROW, {"sign": "<="}), (Grain.ROW, {"sign": "<=", "measures": "characters"})],
)
def test_an_unknown_kind_is_reported_and_taken_for_no_other(tmp_path, monkeypatch, format_, grain, like):
    properties = [column("v", "text" if "measures" in like else "integer")]
    before = export_orders(tmp_path, format_, properties, *POSTGRES)
    kind = ClauseKind("maxWords", "At most {value} words", grain, Tighter.LOWER, **like)

    def with_one_more(contract, table):
        check = Check(kind, Decimal(3), table.at)
        new = Clause(
            id="v.maxWords", kind=kind, at=check.at, origin=check, columns=(("v",),), limits={"value": check.value}
        )
        return (*clauses_of(contract, table), new)

    monkeypatch.setattr(ledger, "clauses_of", with_one_more)
    after = export(tmp_path, format_, *POSTGRES, "--check")
    assert not before.messages()
    assert [message.split(":")[0] for message in after.messages()] == [
        f"The {format_} export lacks the maxWords of `orders.v`"
    ]
