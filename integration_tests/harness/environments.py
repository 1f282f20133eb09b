"""Environments of their own, for systems whose dependencies must not meet ours.

Each is built once for its recipe, in the user's cache folder, where every clone finds it.
`python -m harness.environments` builds them all; a test builds the one that it needs.
"""

import fcntl
import hashlib
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from harness.dbt_process import CACHE
from harness.programs import require

_DUCKDB = "dbt-duckdb==1.12.0"
_CLOUD_ADAPTERS = "dbt-bigquery==1.12.1", "dbt-snowflake==1.12.4", "dbt-databricks==1.12.7", "dbt-redshift==1.11.2"


def _python(folder, requirements):
    """With no bytecode: most modules are never imported, and Python compiles the rest as it meets them."""
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    unzipped = "--config-settings-package=pyspark:--build-option=--compression=stored"  # 400 MB of jars
    subprocess.run([*uv, "pip", "install", "--python", folder, unzipped, *requirements], check=True)


def _conda(folder, packages):
    channel = ["--override-channels", "--channel", "conda-forge"]
    subprocess.run([require("micromamba"), "create", "-qy", "--prefix", folder, *channel, *packages], check=True)


def _npm(folder, packages):
    quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
    subprocess.run([require("npm"), "install", "--prefix", folder, *quiet, *packages], check=True)


def _debian(folder, packages):
    """Unpacked, as installing a server's package would start it."""
    folder.mkdir()
    subprocess.run([require("apt-get"), "-qq", "download", *packages], cwd=folder, check=True)
    for archive in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)
        archive.unlink()
    (folder / "bin").symlink_to("usr/bin")


RECIPES = {
    "dbt-engines": (_python, "dbt-core==1.11.16", "dbt-trino==1.11.0", "dbt-spark[session]==1.11.0", "pyspark==4.3.0"),
    "trino-server": (_conda, "trino-server=434"),
    "moto": (_python, "moto[s3]==5.2.7", "flask-cors==6.0.5"),
    "zetasql": (_python, "zetasql==0.1.5"),
    "dbt-cloud": (_python, "dbt-core==1.11.16", *_CLOUD_ADAPTERS),
    "fakesnow": (_python, "fakesnow[server]==0.12.1", "snowflake-connector-python<5"),
    "dbt-1.9": (_python, "dbt-core==1.9.11", _DUCKDB),
    "dbt-1.12": (_python, "--only-binary=dbt-core-experimental-parser", "dbt-core==1.12.0", _DUCKDB),
    "libduckdb": (_conda, "libduckdb=1.5.1"),
    "datacontract-cli": (_python, "datacontract-cli==1.2.8"),
    "datacontract-files": (_python, "datacontract-cli[duckdb]==1.2.8"),
    "backstage": (_npm, "@backstage/catalog-model@1.10.3"),
    "techdocs": (_python, "mkdocs-techdocs-core==1.7.1"),
    "actionlint": (_conda, "actionlint"),
    "buf": (_python, "buf-bin==1.75.0"),
    "openlineage": (_python, "openlineage-dbt==1.54.0", "dbt-core==1.11.16", _DUCKDB),
    "airflow": (_python, "apache-airflow==3.3.2"),
    "cosmos": (_python, "apache-airflow==3.3.2", "astronomer-cosmos==1.15.1"),
    "dagster": (_python, "dagster-dbt==0.29.27", "dbt-core==1.11.16", _DUCKDB),
    "prometheus": (_debian, "prometheus", "prometheus-node-exporter"),
    "gx": (_python, "great-expectations[postgresql]==1.25.0"),
    "soda": (_python, "soda-core-postgres==3.5.6", "setuptools"),
    "typescript": (_npm, "typescript@5.9.3"),
    "kafka": (_python, "confluent-kafka[avro,protobuf]==2.16.2", "grpcio-tools==1.86.0", "pyyaml"),
    "datahub": (_python, "acryl-datahub[dbt]==1.7.0.19"),
    "openmetadata": (_python, "openmetadata-ingestion[dbt]==2.0.7.0", "dbt-core<1.12"),
}


def environment(name):
    """Its folder. Programs are under `bin`."""
    build, *packages = RECIPES[name]
    digest = hashlib.sha256(repr((packages, sys.base_prefix, sys.version)).encode()).hexdigest()[:12]
    folder = CACHE / "environments" / f"{name}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder, packages)
            (folder / ".complete").touch()
    return folder


def program(name, executable):
    return environment(name) / "bin" / executable


def _build_all_of(installer):
    with suppress(pytest.skip.Exception):  # it is missing, and the tests that need it will say so
        for name in (name for name, recipe in RECIPES.items() if recipe[0] is installer):
            environment(name)


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        list(pool.map(_build_all_of, (_python, _conda, _npm, _debian)))
