"""Every format reports a kind of clause that it does not know."""

from decimal import Decimal

import pytest

from dbt_odcs.clauses import Clause, clauses_of
from dbt_odcs.exports import ledger
from dbt_odcs.exports.formats import FORMATS
from dbt_odcs.model import Check, ClauseKind
from dbt_odcs.model.kinds import Grain, Tighter
from exporting import column, export, export_orders

POSTGRES = ("--adapter", "postgres")
formats_that_check = pytest.mark.parametrize("format_", [name for name in FORMATS if name != "backstage"])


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
