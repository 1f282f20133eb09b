"""Rewrites the text of a contract as valid ODCS 3.2 that promises the same."""

from dbt_odcs.diagnostics import CannotProceed, Diagnostics, Severity
from dbt_odcs.migrate.conformance import fit_to_standard, report_violations
from dbt_odcs.migrate.promises import report_differences
from dbt_odcs.migrate.restating import restate
from dbt_odcs.odcs.document import Map
from dbt_odcs.odcs.editing import Editor
from dbt_odcs.odcs.legacy.recognition import is_contract, report_other
from dbt_odcs.odcs.load import load_document


def migrate(content: bytes, path: str, diagnostics: Diagnostics) -> bytes:
    """The new content; `content` itself where nothing needs to change, or where there is an error."""
    found = Diagnostics()
    try:
        editor = Editor(content, path)
        if all(original is None for original in editor.originals):
            report_other(None, path, found)
        editor.documents = [each if each is None else _migrate(each, path, found) for each in editor.originals]
        if not found.has(Severity.ERROR):
            content = editor.rewritten()
    except CannotProceed as failure:
        found.extend(failure.diagnostics)
    diagnostics.extend(found)
    return content


def _migrate(original: object, path: str, diagnostics: Diagnostics) -> object:
    if not isinstance(original, Map) or not is_contract(original):
        report_other(original, path, diagnostics)
        return original
    read = Diagnostics()
    before = load_document(original, read)
    if read.has(Severity.ERROR):
        raise CannotProceed(diagnostic for diagnostic in read if diagnostic.severity is Severity.ERROR)
    unknown = {diagnostic.at for diagnostic in read if diagnostic.rule == "unknown-key"}
    problems = Diagnostics()
    document = fit_to_standard(restate(before.document, before.contract, problems), unknown, problems)
    if not problems.has(Severity.ERROR):
        report_differences(before.contract, load_document(document, Diagnostics()).contract, problems)
    if not problems.has(Severity.ERROR):
        report_violations(document, problems)
    failed = problems.has(Severity.ERROR)
    diagnostics.extend(problem for problem in problems if not failed or problem.severity is Severity.ERROR)
    return document
