"""The table that is measured, as a contract, as a model, and as one hand-written test."""

from dataclasses import dataclass

from harness.project import contract, options

_STATES = ["new", "paid", "sent", "lost"]


@dataclass
class Column:
    property: dict
    value: str  # of the row number n
    breaches: list  # an aggregate for each check that is true when it is breached


def _any(condition):
    return f"count(case when {condition} then 1 end) > 0"


def _block(suffix):
    """24 columns with 49 checks."""
    columns = [Column({"name": f"day{suffix}", "logicalType": "date", "physicalType": "date"}, "date '2024-01-01'", [])]
    for index in range(8):
        name = f"count{suffix}_{index}"
        promises = {"required": True, "logicalTypeOptions": {"minimum": 0, "maximum": 100_000}}
        columns.append(
            Column(
                {"name": name, "logicalType": "integer", "physicalType": "integer", **promises},
                f"n % {9_973 + index}",
                [f"count(*) > count({name})", _any(f"{name} < 0"), _any(f"{name} > 100000")],
            )
        )
    for index in range(5):
        state, label, amount = (f"{kind}{suffix}_{index}" for kind in ("state", "label", "amount"))
        text = {"logicalType": "string", "physicalType": "varchar"}
        allowed = {"metric": "invalidValues", "arguments": {"validValues": _STATES}, "mustBe": 0}
        mostly_set = {"metric": "nullValues", "unit": "percent", "mustBeLessThan": 5}
        choices = " ".join(f"when {position} then '{value}'" for position, value in enumerate(_STATES))
        columns += [
            Column(
                {"name": state, **text, "required": True, "quality": [allowed]},
                f"case (n + {index}) % 4 {choices} end",
                [f"count(*) > count({state})", _any(f"{state} not in {tuple(_STATES)}")],
            ),
            Column(
                {"name": label, **text, "logicalTypeOptions": {"minLength": 3, "maxLength": 20}},
                f"'item-' || cast(n % {99_991 + index} as varchar)",
                [_any(f"length({label}) < 3"), _any(f"length({label}) > 20")],
            ),
            Column(
                {"name": amount, "logicalType": "number", "physicalType": "decimal(12,2)", "quality": [mostly_set]},
                f"case when n % 100 <> {index} then n % 5000 end",
                [f"100.0 * (count(*) - count({amount})) >= 5 * count(*)"],
            ),
        ]
    return columns


class Workload:
    """With the default width: 25 columns and 50 checks."""

    def __init__(self, rows, width=25):
        key = {"name": "id", "logicalType": "integer", "physicalType": "bigint", "primaryKey": True}
        blocks = [column for block in range(width // 24 + 1) for column in _block(block)]
        self.rows = rows
        self.columns = [Column(key, "n", ["count(*) > count(distinct id)"]), *blocks][:width]

    def contract(self, name, adapter):
        server = {"server": "dev", "type": adapter, "database": "bench", "schema": "main"}
        server |= {"host": "127.0.0.1", "port": 5432} if adapter == "postgres" else {}
        return contract(name, [column.property for column in self.columns], servers=[server])

    def model(self):
        casts = (
            f"cast({each.value} as {each.property['physicalType']}) as {each.property['name']}" for each in self.columns
        )
        return f"select {', '.join(casts)} from generate_series(1, {self.rows}) as numbers(n)"

    def hand_written_test(self, name):
        breaches = " or ".join(breach for column in self.columns for breach in column.breaches)
        return f"select 1 as breached from {{{{ ref('{name}') }}}} having {breaches}"


def write_enum(project, size):
    values = [{"value": f"code_{index}"} for index in range(size)]
    project.write("models/codes.sql", "select 'code_0' as code")
    project.write("contracts/codes.yaml", contract("codes", [{"name": "code", "physicalType": "text", "enum": values}]))


def write_chain(project, size):
    """Each model reads the one before. Its gate checks its keys against that one and against the first."""
    for index in range(size):
        parents = dict.fromkeys((f"link_{index - 1}", "link_0") if index else ())
        key = {"name": "id", "physicalType": "integer", "relationships": [{"to": f"{name}.id"} for name in parents]}
        select = f"select id from {{{{ ref('link_{index - 1}') }}}}" if index else "select 1 as id"
        project.write(f"models/link_{index}.sql", select)
        gated = options(on_violation="block")
        project.write(f"contracts/link_{index}.yaml", contract(f"link_{index}", [key], customProperties=gated))
