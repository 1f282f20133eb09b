import re
import subprocess
import sys

import pytest

from harness.project import REPOSITORY


def test_the_committed_output_is_current_and_the_contracts_are_clean():
    for command in (["generate", "--check"], ["lint"]):
        arguments = [sys.executable, "-m", "dbt_odcs", *command, "--strict"]
        done = subprocess.run(arguments, cwd=REPOSITORY / "integration_tests/shop", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.extended
def test_the_demo_shows_what_it_says(tmp_path, adapter):
    demo = [sys.executable, REPOSITORY / "integration_tests/demo.py", tmp_path, "--warehouse", adapter, "--forked"]
    done = subprocess.run(demo, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "orders 1.0.0: revenue_usd is 60% complete, the contract promises 99% (owner: checkout)" in done.stdout
    report = re.search(r"file://(\S+)", done.stdout)[1]
    assert report == str(tmp_path / "demo/report/index.html")
