import pytest

from harness.systems import RELEASES, on


@pytest.fixture(scope="module", params=on("duckdb", "postgres", *RELEASES))
def adapter(request):
    """The gate is tested on every release of dbt."""
    return request.param
