"""The table that is measured, as a contract, as a model, and as one hand-written test."""

import json
from dataclasses import dataclass
from itertools import combinations

from harness.project import contract, options

_STATES = ["new", "paid", "sent", "lost"]


@dataclass
class Column:
    property: dict
    value: str  # of the row number n
    breaches: list  # an aggregate for each check that is true when it is breached


def _any(condition):
    return f"count(case when {condition} then 1 end) > 0"


def _block(suffix, variant):
    """24 columns with 49 checks. Each `variant` has its own names, limits, allowed values and sizes of decimals."""
    suffix = f"{suffix}_{variant}"
    columns = [Column({"name": f"day{suffix}", "logicalType": "date", "physicalType": "date"}, "date '2024-01-01'", [])]
    for index in range(8):
        name, lowest, highest = f"count{suffix}_{index}", -variant * (index % 2), 100_000 + 8 * variant + index
        promises = {"required": True, "logicalTypeOptions": {"minimum": lowest, "maximum": highest}}
        columns.append(
            Column(
                {"name": name, "logicalType": "integer", "physicalType": "integer", **promises},
                f"n % {9_973 + index}",
                [f"count(*) > count({name})", _any(f"{name} < {lowest}"), _any(f"{name} > {highest}")],
            )
        )
    for index in range(5):
        state, label, amount = (f"{kind}{suffix}_{index}" for kind in ("state", "label", "amount"))
        states, longest, percent = [f"{each}{variant}" for each in _STATES], 20 + variant + index, 5 + variant % 20
        text = {"logicalType": "string", "physicalType": "varchar"}
        decimal = {"logicalType": "number", "physicalType": f"decimal({9 + variant % 10},2)"}
        allowed = {"metric": "invalidValues", "arguments": {"validValues": states}, "mustBe": 0}
        mostly_set = {"metric": "nullValues", "unit": "percent", "mustBeLessThan": percent}
        choices = " ".join(f"when {position} then '{value}'" for position, value in enumerate(states))
        columns += [
            Column(
                {"name": state, **text, "required": True, "quality": [allowed]},
                f"case (n + {index}) % 4 {choices} end",
                [f"count(*) > count({state})", _any(f"{state} not in {tuple(states)}")],
            ),
            Column(
                {"name": label, **text, "logicalTypeOptions": {"minLength": 3, "maxLength": longest}},
                f"'item-' || cast(n % {99_991 + index} as varchar)",
                [_any(f"length({label}) < 3"), _any(f"length({label}) > {longest}")],
            ),
            Column(
                {"name": amount, **decimal, "quality": [mostly_set]},
                f"case when n % 100 <> {index} then n % 5000 end",
                [f"100.0 * (count(*) - count({amount})) >= {percent} * count(*)"],
            ),
        ]
    return columns


class Workload:
    """With the default width: 25 columns and 50 checks."""

    rules = ()  # the conditions of its row rules

    def __init__(self, rows, width=25, variant=0):
        key = {"name": "id", "logicalType": "integer", "physicalType": "bigint", "primaryKey": True}
        blocks = [column for block in range(width // 24 + 1) for column in _block(block, variant)]
        self.rows, self.width = rows, width
        self.columns = [Column(key, "n", ["count(*) > count(distinct id)"]), *blocks][:width]

    def variant(self, number):
        """A table of the same size that shares only its key with this one."""
        return Workload(self.rows, self.width, number)

    def contract(self, name, adapter):
        server = {"server": "dev", "type": adapter, "database": "bench", "schema": "main"}
        server |= {"host": "127.0.0.1", "port": 5432} if adapter == "postgres" else {}
        rules = [
            {"id": f"rule_{index}", "type": "sql", "query": f"select count(*) from {{object}} where {condition}"}
            | {"mustBe": 0}
            for index, condition in enumerate(self.rules)
        ]
        table = {"quality": rules} if rules else None
        return contract(name, [column.property for column in self.columns], table=table, servers=[server])

    def model(self):
        casts = (
            f"cast({each.value} as {each.property['physicalType']}) as {each.property['name']}" for each in self.columns
        )
        return f"select {', '.join(casts)} from generate_series(1, {self.rows}) as numbers(n)"

    def hand_written_test(self, name):
        checks = (breach for column in self.columns for breach in column.breaches)
        breaches = " or ".join([*checks, *map(_any, self.rules)])
        return f"select 1 as breached from {{{{ ref('{name}') }}}} having {breaches}"


class RuleWorkload(Workload):
    """The same table with 30 rules across its columns, and no other check."""

    def __init__(self, rows):
        super().__init__(rows)
        kept = ("name", "logicalType", "physicalType")
        self.columns = [Column({key: each.property[key] for key in kept}, each.value, []) for each in self.columns]
        self.rules = [
            *(f"count0_0_{one} > count0_0_{other} + 10000" for one, other in list(combinations(range(8), 2))[:20]),
            *(f"state0_0_{index} = 'sent0' and label0_0_{index} is null" for index in range(5)),
            *(f"amount0_0_{index} < 0 and count0_0_{index} > 0" for index in range(5)),
        ]

    def variant(self, number):
        return self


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


def write_large_project(project, has_contracts):
    """1,000 models of 7 columns. The first 300 have a gated contract, or else one hand-written test."""
    project.config["models"] = {"shop": {"+materialized": "table"}}  # Not the package's own history models.
    project.configure(**({"history": True, "on_violation": "block"} if has_contracts else {}))
    for index in range(1_000):
        name, table = f"model_{index}", Workload(1_000, width=7, variant=index)
        project.write(f"models/{name}.sql", table.model())
        if index < 300 and has_contracts:
            project.write(f"contracts/{name}.json", json.dumps(table.contract(name, project.warehouse.name)))
        elif index < 300:
            project.write(f"tests/{name}_checks.sql", table.hand_written_test(name))
