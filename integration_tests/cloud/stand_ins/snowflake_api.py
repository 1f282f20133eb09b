"""fakesnow, which translates Snowflake's SQL for DuckDB, and some functions that it lacks, by Snowflake's manual."""

import logging
import re
import socket

import uvicorn
from fakesnow.cursor import FakeSnowflakeCursor
from fakesnow.server import app, shared_fs
from serving import PORT, raise_loopback, serve
from snowflake.connector.errors import ProgrammingError
from sqlglot import exp

# fakesnow lacks these, or hands them to DuckDB's functions of the same name, which mean something else. A variant is
# JSON there.
_FUNCTIONS = {
    "typeof(v)": """case json_type(v) when 'BIGINT' then 'INTEGER' when 'UBIGINT' then 'INTEGER'
        when 'NULL' then 'NULL_VALUE' else json_type(v) end""",
    "get(v, key)": """case when json_type(v) = 'OBJECT' then
        list_extract(json_extract(v, '$.*'), list_position(json_keys(v), key)) end""",
    "strip_null_value(v)": "case when json_type(v) <> 'NULL' then v end",
    "as_array(v)": "case when json_type(v) = 'ARRAY' then json_extract(v, '$[*]') end",
    "as_object(v)": "case when json_type(v) = 'OBJECT' then v end",
    "object_keys(v)": "json_keys(v)",
    "array_construct(a, b := null, c := null)": "json_array(a, b, c)",
    "array_size(a)": "len(a)",
    "array_compact(a)": "[item for item in a if json_type(item) <> 'NULL']",
    "array_distinct(a)": "list_distinct(a)",
    "try_to_time(t)": "try_cast(t as time)",
    "try_to_timestamp_ntz(t)": "try_cast(t as timestamp)",
    "try_to_timestamp_tz(t)": r"try_cast(regexp_replace(t, '([T ]..:..)([-+Z])', '\1:00\2') as timestamptz)",
    "text(v)": "if(typeof(v) = 'JSON', json_extract_string(cast(v as varchar), '$'), cast(v as varchar))",
}
_GRANTS = (
    ("OWNERSHIP", "ROLE", "DBT"),
    ("SELECT", "ROLE", "SUPPORT"),
    ("SELECT", "ROLE", "all staff"),
    ("SELECT", "DATABASE_ROLE", "READERS"),
    ("SELECT", "DATABASE_ROLE", "LAKE.SUPPORT"),
    ("SELECT", "SHARE", "ACME.PARTNERS"),
)
_POLICIES = {}
_CALL = re.compile(rf"\b({'|'.join(name.partition('(')[0] for name in _FUNCTIONS)})\(")
_execute, _transform = FakeSnowflakeCursor.execute, FakeSnowflakeCursor._transform


def _transform_variants(cursor, statement, parameters):
    """A cast of a variant to text drops a string's quotes."""
    for cast in reversed(list(statement.find_all(exp.Cast))):
        if cast.to.sql() == "VARCHAR" and not isinstance(cast.this, exp.Literal | exp.Null):
            cast.replace(exp.Anonymous(this="imitated_text", expressions=[cast.this]))
    return _transform(cursor, statement, parameters)


def _imitate_grants(sql):
    """Each table seems to have future grants to one grantee of each kind. Nothing is enforced."""
    if re.search(r"(?i)\bshow grants on ", sql):
        rows = ", ".join(f"('{privilege}', 'TABLE', '{kind}', '{name}')" for privilege, kind, name in _GRANTS)
        return f'select * from (values {rows}) as given("privilege", "granted_on", "granted_to", "grantee_name")'
    return "select 1" if re.match(r"(?is)\s*(/\*.*?\*/\s*)?(grant|revoke) ", sql) else sql


def _imitate_row_policies(sql):
    """A table's policy is remembered. One named `no_rows` empties the table, as it would seem to dbt."""
    if asked := re.search(r"ref_entity_name => '(.*?)'", sql):
        return f"select 'LAKE', 'PUBLIC', '{_POLICIES.get(asked[1])}' where {asked[1] in _POLICIES}"
    if added := re.search(r"alter table (\S+) (drop row access policy \S+, )?add row access policy (\w+)", sql):
        if (added[1] in _POLICIES) != bool(added[2]):
            raise ProgrammingError(msg="A table has at most one row access policy", errno=1, sqlstate="22000")
        _POLICIES[added[1]] = added[3].upper()
        return f"delete from {added[1]} where {added[3] == 'no_rows'}"
    if re.search(r"alter table \S+ set tag ", sql):
        return "select 1"
    return re.sub(r"with row access policy .*?\)|with tag \(.*?\)", "", sql)


def _execute_or_refuse(cursor, sql, *arguments, **keywords):
    """fakesnow answers what it does not expect with HTTP 500, which the connector would try again for ever."""
    # It has no masking policies. One named `hide_from_all` changes the values, as it would seem to dbt.
    hiding = r"alter table (\S+) modify column (\S+) set masking policy hide_from_all force"
    sql = re.sub(hiding, r"update \1 set \2 = '***'", sql)
    sql = re.sub(r"with masking policy \S+?(?=,|\s)", "", re.sub(r"alter .* set masking policy .*", "select 1", sql))
    if overwritten := re.search(r"insert overwrite into (\S+)", sql):
        _execute(cursor, f"delete from {overwritten[1]}")
        sql = sql.replace("insert overwrite into", "insert into")
    sql = re.sub(r"temporary\s+view", "view", sql)  # DuckDB has those only in its own catalog
    sql = _imitate_row_policies(_imitate_grants(sql))
    try:
        return _execute(cursor, _CALL.sub(r"imitated_\1(", sql), *arguments, **keywords)
    except ProgrammingError:
        raise
    except Exception as error:
        raise ProgrammingError(msg=str(error), errno=1, sqlstate="22000") from error


FakeSnowflakeCursor.execute, FakeSnowflakeCursor._transform = _execute_or_refuse, _transform_variants
logging.disable(logging.INFO)
raise_loopback()
_connection = shared_fs.connect("LAKE", "PUBLIC")
for _name, _body in _FUNCTIONS.items():
    shared_fs.duck_conn.execute(f"create macro lake.main.imitated_{_name} as {_body}")
_listener = socket.create_server(("127.0.0.1", PORT))
serve(
    lambda: uvicorn.Server(uvicorn.Config(app, log_level="error")).run([_listener]),
    lambda statement: _connection.cursor().execute(statement).fetchall(),
)
