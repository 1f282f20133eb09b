import pytest

from harness.project import contract, options


def generated(folder, column, **keys):
    """The values of the `type` checks, and the ids of the clauses that are not enforced."""
    folder.write("contracts/orders.yaml", contract("orders", [{"name": "v", **column}], **keys))
    folder.rules()
    tests = [test["dbt_odcs.quality"] for test in folder.model()["data_tests"] if "dbt_odcs.quality" in test]
    checks = [check["value"] for test in tests for check in test["arguments"]["checks"] if check["check"] == "type"]
    return checks, [each["id"] for each in folder.run("explain")[1]["clauses"] if each["status"] == "not_enforced"]


@pytest.mark.parametrize(
    ("physical", "checked", "implied", "reported"),
    [
        ("string", "integer number boolean date time timestamp object array", "string", ""),
        ("jsonb", "integer boolean date object array", "string", ""),
        ("decimal(9,2)", "integer boolean", "number string", "date object"),
        ("double", "integer", "number", "timestamp"),
        ("decimal(9,0)", "", "integer number", ""),
        ("bigint", "boolean", "integer number", "timestamp array"),
        ("timestamp", "", "date timestamp", "integer time"),
        ("boolean", "", "boolean", "integer"),
        ("uuid", "", "string", "object"),
    ],
)
def test_a_logical_type_is_checked_implied_or_reported(folder, physical, checked, implied, reported):
    expected = {name: ([name], []) for name in checked.split()} | dict.fromkeys(implied.split(), ([], []))
    expected |= dict.fromkeys(reported.split(), ([], ["v.type"]))
    assert {name: generated(folder, {"physicalType": physical, "logicalType": name}) for name in expected} == expected


@pytest.mark.parametrize(("own", "checks"), [("varchar(9)", ["integer"]), ("int4", []), ("oid", [])])
def test_the_option_data_type_counts_as_the_physical_type(folder, own, checks):
    assert generated(folder, {"logicalType": "integer", "customProperties": options(data_type=own)}) == (checks, [])


@pytest.mark.parametrize(
    ("keywords", "is_iso"),
    [
        *(
            ({"format": name}, True)
            for name in ("yyyy-MM-dd", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "%Y-%m-%d %H:%M", "date-time")
        ),
        *(
            ({"format": name}, False)
            for name in ("dd/MM/yyyy", "yyyyMMdd", "yyyy-dd-MM", "yyyy-MM", "yyyy-MM-dd hh:mm a")
        ),
        ({"pattern": r"^\d{4}-\d{2}-\d{2}$"}, True),
        ({"pattern": r"^\d{8}$"}, False),
    ],
)
def test_text_in_another_date_format_is_reported_and_never_read(folder, keywords, is_iso):
    column = {
        "physicalType": "text",
        "logicalType": "date",
        "logicalTypeOptions": {"minimum": "2020-01-01", **keywords},
    }
    latency = [{"property": "latency", "value": "1d", "element": "orders.v"}]
    checks, reported = generated(folder, column, slaProperties=latency)
    unread = set() if is_iso else {"v.type", "v.minimum", "v.freshness"}
    assert (checks, set(reported) - {"v.format"}) == (["date"] * is_iso, unread)


def test_a_field_of_text_is_read_in_a_struct_and_reported_in_json(folder):
    column = {"properties": [{"name": "n", "physicalType": "text", "logicalType": "integer"}]}
    assert generated(folder, column) == (["object", "string"], ["v.n.type"])
    folder.configure(adapters=["duckdb"])
    assert generated(folder, column) == (["integer"], [])
