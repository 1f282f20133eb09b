PYTHON ?= python3
WAREHOUSE ?= duckdb
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --dist loadgroup --no-loadscope-reorder
# Python then compiles only the modules that are used, and only once.
unexport PYTHONDONTWRITEBYTECODE
export DO_NOT_TRACK := 1
export DBT_SEND_ANONYMOUS_USAGE_STATS := false

.PHONY: demo test test-unit test-all environments lint bench

demo: .venv/.demo-$(WAREHOUSE)
	$(BIN)/python integration_tests/demo.py --warehouse $(WAREHOUSE)

test: .venv/.dev
	$(PYTEST)

test-unit: .venv/.dev
	$(PYTEST) generator/tests

test-all: environments
	$(PYTEST) -m "" --durations 20

environments: .venv/.dev
	PYTHONPATH=integration_tests $(BIN)/python -m harness.environments

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	PYTHONPATH=integration_tests $(BIN)/python -m benchmarks

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/.demo-%: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[duckdb,$*]' dbt-loom
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable '.[dev]'
	touch $@
