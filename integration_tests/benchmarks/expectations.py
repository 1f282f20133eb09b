"""Times `diff` over 1,000 changed contracts and 1,000 expectations, against generating those contracts."""

import argparse
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from harness.project import contract, options

COLUMNS, READ = 10, 4


def write_contracts(root, count, columns, version):
    for number in range(count):
        write(root / f"contracts/t{number}.yaml", contract(f"t{number}", properties(columns), version=version))


def properties(count):
    return [{"name": f"c{number}", "physicalType": "integer", "required": True} for number in range(count)]


def write(file, content):
    file.parent.mkdir(exist_ok=True)
    file.write_text(content if isinstance(content, str) else yaml.dump(content, Dumper=yaml.CSafeDumper), "utf-8")


def cpu_seconds(root, *command):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = spent()
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    return spent() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--contracts", type=int, default=1000)
    count = parser.parse_args().contracts
    with TemporaryDirectory() as folder:
        root, odcs = Path(folder), (sys.executable, "-m", "dbt_odcs")
        settings = {"adapters": ["duckdb"], "compatibility": "consumers", "expectation_paths": ["expectations"]}
        write(root / "dbt_project.yml", {"name": "shop", "vars": {"dbt_odcs": settings}})
        write_contracts(root, count, COLUMNS, "1.0.0")
        for name in (f"t{number}" for number in range(count)):
            write(root / f"models/{name}.sql", "select 1")
            expects = {"id": f"reader.{name}", "customProperties": options(expects={"id": name, "version": 1})}
            write(root / f"expectations/{name}.yaml", contract(name, properties(READ)) | expects)
        generating = cpu_seconds(root, *odcs, "generate")
        git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")
        for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Start"]):
            cpu_seconds(root, *git, *arguments)
        write_contracts(root, count, COLUMNS - 1, "1.1.0")
        cpu_seconds(root, *odcs, "generate")
        comparing = cpu_seconds(root, *odcs, "diff", "--against", "main", "--strict")
    print(f"generate {generating:.1f} CPU s, diff {comparing:.1f} CPU s: {comparing / generating:.1f} times")


if __name__ == "__main__":
    main()
