"""BigQuery's REST API, as far as dbt-bigquery needs it."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from bigquery_statements import TABLES, execute
from serving import PORT, raise_loopback, serve
from zetasql_values import cell, field, kind_of

_JOBS, _DATASETS, _ONE_AT_A_TIME = {}, set(), threading.Lock()
_TAGGED = set()  # each table and leaf column that was given a policy tag, and the tag


def _job(request):
    job, columns, rows = {**request, "status": {"state": "DONE"}, "statistics": {"query": {}}}, [], []
    try:
        if "copy" in request["configuration"]:
            return _copy_partition(job)
        columns, rows = execute(request["configuration"]["query"]["query"])
    except Exception as error:
        fault = {"reason": "invalidQuery", "message": str(error)}
        job["status"] |= {"errorResult": fault, "errors": [fault]}
    result = {
        "jobComplete": True,
        "jobReference": job["jobReference"],
        "totalRows": str(len(rows)),
        "schema": {"fields": [field(*column) for column in columns]},
        "rows": [{"f": [{"v": cell(value, type_)} for value, type_ in _typed(row, columns)]} for row in rows],
    }
    _JOBS[job["jobReference"]["jobId"]] = {"jobs": job, "queries": result}
    return job


def _copy_partition(job):
    """Of a table that is partitioned by a date."""
    copy = job["configuration"]["copy"]
    (source,), target = copy["sourceTables"], copy["destinationTable"]
    (name, day), other = target["tableId"].split("$"), source["tableId"].split("$")[0]
    is_in = f"format_date('%Y%m%d', {TABLES[target['datasetId'], name].partition}) = '{day}'"
    execute(f"delete from {target['datasetId']}.{name} where {is_in}")
    execute(f"insert into {target['datasetId']}.{name} select * from {source['datasetId']}.{other} where {is_in}")
    _JOBS[job["jobReference"]["jobId"]] = {"jobs": job}
    return job


def _typed(row, columns):
    return zip(row.cell, [type_ for _, type_ in columns], strict=True)


def _table(dataset, name):
    table = TABLES[dataset, name]
    is_by_number = any(column == table.partition and kind_of(type_) == "INT64" for column, type_ in table.columns)
    partitioning = {"rangePartitioning" if is_by_number else "timePartitioning": {"field": table.partition}}
    return {
        "tableReference": {"projectId": "lake", "datasetId": dataset, "tableId": name},
        "type": "VIEW" if table.view else "TABLE",
        "schema": {"fields": [field(*column) for column in table.columns]},
        "requirePartitionFilter": table.needs_filter,
        **(partitioning if table.partition else {}),
    }


def _note_tags(path, holder):
    _TAGGED.update((path, tag) for tag in holder.get("policyTags", {}).get("names", ()))
    for each in holder.get("fields", ()):
        _note_tags(f"{path}.{each['name']}", each)


def _dataset(name):
    _DATASETS.add(name)
    return {"datasetReference": {"projectId": "lake", "datasetId": name}, "location": "US"}


def _answer(verb, path, request):
    match path:
        case ["jobs"]:
            return _job(request)
        case ["jobs" | "queries" as part, job]:
            return _JOBS[job][part]
        case ["datasets"]:
            return {"datasets": [*map(_dataset, list(_DATASETS))]}
        case ["datasets", dataset]:
            return _dataset(dataset)
        case ["datasets", _, "routines"]:
            return {}
        case ["datasets", dataset, "tables"]:
            return {"tables": [_table(*key) for key in TABLES if key[0] == dataset]}
        case ["datasets", dataset, "tables", name]:
            _note_tags(name, request.get("schema", {}))
            return TABLES.pop((dataset, name)) and {} if verb == "DELETE" else _table(dataset, name)
    raise KeyError(path)


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        request = json.loads(self.rfile.read(int(self.headers.get("content-length") or 0)) or "{}")
        try:
            with _ONE_AT_A_TIME:
                code, answer = 200, _answer(self.command, unquote(urlsplit(self.path).path).split("/")[5:], request)
        except KeyError as lacking:
            code, answer = 404, {"error": {"code": 404, "message": f"Not found: {lacking}"}}
        body = json.dumps(answer).encode()
        self.send_response(code)
        self.send_header("content-length", len(body))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass


def _rows_of(statement):
    with _ONE_AT_A_TIME:
        if statement == "show policy tags":
            return sorted(_TAGGED)
        if listed := re.search(r"information_schema.tables where .* = '(\w+)'", statement):
            return [[name] for dataset, name in TABLES if dataset == listed[1]]
        columns, rows = execute(statement)
    return [[_plain(value, type_) for value, type_ in _typed(row, columns)] for row in rows]


def _plain(value, type_):
    text = cell(value, type_)
    return int(text) if text and kind_of(type_) == "INT64" else text


raise_loopback()
serve(ThreadingHTTPServer(("127.0.0.1", PORT), _Handler).serve_forever, _rows_of)
