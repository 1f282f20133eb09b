"""Runs in Great Expectations' environment: Checkpoints over each suite of a folder, on the table of its name."""

import gc
import json
import sys
from pathlib import Path

gc.disable()  # collecting over so many imported objects takes a good part of the run

import great_expectations as gx  # noqa: E402

AT_ONCE = 8  # a context copies all that it holds whenever it gets more


def run_checkpoint(url, suites):
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    source, definitions = context.data_sources.add_postgres("warehouse", connection_string=url), []
    for name, data in suites:
        suite = context.suites.add(gx.ExpectationSuite(**data))
        batch = source.add_table_asset(name, table_name=name).add_batch_definition_whole_table("all")
        definition = gx.ValidationDefinition(name=name, data=batch, suite=suite)
        definitions.append(context.validation_definitions.add(definition))
    checkpoint = context.checkpoints.add(gx.Checkpoint(name="all", validation_definitions=definitions))
    return checkpoint.run().run_results.values()


def outcome(result):
    """A status and a title. Great Expectations shows an error as a plain failure."""
    info, config = result.exception_info, result.expectation_config
    errors = [each["exception_message"] for each in ([info] if "raised_exception" in info else info.values())]
    level = "warn" if config.severity == "warning" else "fail"
    return f"error: {errors[0]}" if any(errors) else "pass" if result.success else level, config.description


url, folder, results_file = sys.argv[1:]
suites = [json.loads(file.read_text(encoding="utf-8")) for file in sorted(Path(folder).glob("*.suite.json"))]
suites = [(data["name"].removesuffix("_v1"), data) for data in suites]
written, results = {name: len(data["expectations"]) for name, data in suites}, {}
for start in range(0, len(suites), AT_ONCE):
    for validation in run_checkpoint(url, suites[start : start + AT_ONCE]):
        name = validation.suite_name.removesuffix("_v1")
        # It drops an expectation that it cannot load.
        dropped = [("error: an expectation was dropped", "")] * (written[name] - len(validation.results))
        results[name] = [*map(outcome, validation.results), *dropped]
    gc.collect(0)  # which closes that context's connections
    gc.freeze()
Path(results_file).write_text(json.dumps(results))
