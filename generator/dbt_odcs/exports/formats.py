"""The table of formats, and the run of one over many contracts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from dbt_odcs.diagnostics import Location
from dbt_odcs.exports import (
    avro,
    backstage,
    ddl,
    great_expectations,
    json_schema,
    protobuf,
    pydantic_models,
    sodacl,
    typescript,
)
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.model import Status

_Files = Iterator[tuple[Location, dict[str, str]]]


@dataclass(frozen=True, slots=True)
class Format:
    patterns: tuple[str, ...]  # match every file that it can write, and none of another format
    export: Callable[[Job], _Files]
    adapter: Literal["unused", "optional", "required"] = "unused"


def _each_object(
    name: str, export: Callable[[Job, ExportedObject], dict[str, str]], limits: str
) -> Callable[[Job], _Files]:
    """`limits` says why the format lacks the clauses that its exporter does not try."""

    def run(job: Job) -> _Files:
        for contract in job.contracts:
            if contract.status is Status.RETIRED:
                job.diagnostics.note(contract.where("status"), "retired", "A retired contract is not exported")
                continue
            if not contract.tables:
                job.diagnostics.warn(contract.at, "nothing-to-export", "The contract has no schema object to export")
            for table in contract.tables:
                if table.columns:
                    subject = ExportedObject(contract, table)
                    yield table.at, export(job, subject)
                    subject.ledger.report(name, limits, job.diagnostics)
                else:
                    job.diagnostics.warn(table.at, "nothing-to-export", f"`{table.name}` has no properties to export")

    return run


def _catalog(job: Job) -> _Files:
    if job.contracts:
        yield job.contracts[0].at, backstage.location(job)
    for contract in job.contracts:
        yield contract.at, backstage.export(job, contract)


FORMATS = {
    "avro": Format(("*.avsc",), _each_object("avro", avro.export, avro.LIMITS)),
    "protobuf": Format(("*/v*/*.proto",), _each_object("protobuf", protobuf.export, protobuf.LIMITS)),
    "jsonschema": Format(("*.schema.json",), _each_object("jsonschema", json_schema.export, json_schema.LIMITS)),
    "pydantic": Format(("*.py",), _each_object("pydantic", pydantic_models.export, json_schema.LIMITS)),
    "typescript": Format(("*.ts",), _each_object("typescript", typescript.export, typescript.LIMITS)),
    "ddl": Format(("*.sql",), _each_object("ddl", ddl.export, ddl.LIMITS), "required"),
    "gx": Format(
        ("*.suite.json",), _each_object("gx", great_expectations.export, great_expectations.LIMITS), "optional"
    ),
    "sodacl": Format(("*.sodacl.yml",), _each_object("sodacl", sodacl.export, great_expectations.LIMITS), "optional"),
    "backstage": Format(("catalog-info.yaml", "*/catalog-info.yaml", "*/mkdocs.yml", "*/docs/*.*"), _catalog),
}


def export(format_: str, job: Job) -> dict[str, str]:
    """The files, by their paths in the output folder."""
    files: dict[str, str] = {}
    origins: dict[str, Location] = {}
    for at, written in FORMATS[format_].export(job):
        if clash := next((path for path in written if path in files), None):
            message = f"This and {origins[clash]} would both be exported as {clash}"
            hint = "Rename one, give it another major version, or export the two to different folders."
            job.diagnostics.error(at, "export-collision", message, hint)
        files |= written
        origins |= dict.fromkeys(written, at)
    return files
