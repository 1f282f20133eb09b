"""Renders the site. Each page is one file that needs no other, so it can be sent alone."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from dbt_odcs.model import Contract, path_text
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.report import next_steps, plots, wording
from dbt_odcs.report import pages as rows
from dbt_odcs.report.addresses import short_address
from dbt_odcs.report.health import ProjectHealth
from dbt_odcs.report.overview import overview
from dbt_odcs.report.pages import Page
from dbt_odcs.report.results import utc

MARK = '<meta name="generator" content="dbt-odcs report">'
# The statuses, most urgent first.
_STATUSES = {
    "fail": "Breached",
    "overdue": "Overdue",
    "blocked": "Build blocked",
    "error": "Error",
    "waiting": "Build skipped",
    "warn": "Warning",
    "partial": "Partly checked",
    "unknown": "Not checked",
    "skipped": "Skipped",
    "pass": "Kept",
    "retired": "Retired",
}
# Matches from a letter of a right-to-left script to the last one before the next Latin letter, or a character that
# changes the text's direction.
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT = re.compile(f"({_LETTER}(?:[^A-Za-z]*{_LETTER})?[0-9_]*|[\u202a-\u202e\u2066-\u2069])")


def render_site(sources: Sequence[ProjectHealth], pages: Sequence[Page]) -> dict[str, str]:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("dbt_odcs.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        day=wording.day,
        minute=wording.minute,
        quantity=wording.quantity,
        budget_left=wording.budget_left,
        check_text=wording.check_text,
        type_text=wording.type_text,
        path_text=path_text,
        safe_url=_safe_url,
        sentence=_sentence,
        written_at=_written_at,
        in_order=_in_order,
        verdict=rows.verdict_of,
        badge_name=rows.badge_of,
        runs=rows.runs_of,
        worst_first=rows.worst_first,
    )
    script = environment.get_template("search.js").render()
    environment.globals.update(
        sources=sources,
        brand=None if sources[1:] else sources[0].project,
        statuses=_STATUSES,
        mark=MARK,
        geometry=plots,
        steps=next_steps,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    badges = {page.path: page.badge for page in pages}
    listed = sorted(pages, key=lambda page: (list(_STATUSES).index(badges[page.path]), page.health.title.lower()))
    index = environment.get_template("index.html")
    (programme, owners), totals = overview(sources, pages), Counter(badges.values())
    files = {"index.html": index.render(pages=listed, totals=totals, shown=sources, programme=programme, owners=owners)}
    shortened = Counter(short_address(page.contract) for page in pages)
    for page in pages:
        contract = page.contract
        files[page.path] = environment.get_template("contract.html").render(
            page=page, contract=contract, terms=_terms(contract), links=_links(contract), shown=[page.of]
        )
        if (short := short_address(contract)) and shortened[short] == 1:
            files[short] = files[page.path]
    return files


def _in_order(text: object) -> str:
    """Isolates right-to-left names in our own sentences and in code, so that they do not reorder the numbers and signs
    around them.
    """
    from markupsafe import Markup

    parts = _RIGHT_TO_LEFT.split(str(text))
    return Markup().join(Markup("<bdi>{}</bdi>").format(each) if odd % 2 else each for odd, each in enumerate(parts))


def _written_at(manifest: Manifest) -> str | None:
    try:
        return wording.minute(utc(manifest.raw["metadata"]["generated_at"]))
    except (LookupError, TypeError, ValueError):
        return None


def _safe_url(url: object) -> str | None:
    return url if isinstance(url, str) and re.fullmatch(r"(?i)(https?://|mailto:)[^\s\x00-\x1f]+", url) else None


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}." if text.startswith(("the ", "a key ")) else f"{text}."


def _written(contract: Contract, keyword: str) -> Any:
    return attribute.value if (attribute := contract.attributes.get(keyword)) else None


def _terms(contract: Contract) -> dict[str, str]:
    description = _written(contract, "description")
    keys = ("usage", "limitations") if isinstance(description, dict) else ()
    return {key.capitalize(): str(description[key]) for key in keys if description.get(key)}


def _links(contract: Contract) -> list[tuple[str, str]]:
    """A label and an address, as written. Only `safe_url` makes a link of one."""
    links = [(each.get("channel") or each.get("tool") or "Support", each.get("url", "")) for each in contract.support]
    definitions = _written(contract, "authoritativeDefinitions")
    for each in definitions if isinstance(definitions, list) else ():
        if isinstance(each, dict) and each.get("url"):
            links.append((str(each.get("description") or each.get("type") or "Definition"), str(each["url"])))
    return links
