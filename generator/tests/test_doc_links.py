"""Every link between the docs, and every page that the source names, exists."""

import re
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*/*.md")]


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def resolves(link, start):
    path, _, anchor = link.partition("#")
    target = start.parent / path if path else start
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_resolve():
    assert [(page.name, link) for page in PAGES for link in links(page) if not resolves(link, page)] == []


def test_a_missing_page_or_heading_is_noticed():
    readme = REPOSITORY / "README.md"
    assert resolves("#limits", readme)
    assert not resolves("#no-such-heading", readme)
    assert not resolves("docs/no-such-page.md", readme)


def test_the_readme_lists_every_page():
    readme = REPOSITORY / "README.md"
    listed = {REPOSITORY / link.partition("#")[0] for link in links(readme)}
    assert [page.name for page in REPOSITORY.glob("docs/*/*.md") if page not in listed] == []


def test_pages_that_the_source_names_exist():
    patterns = ("generator/dbt_odcs/**/*.py", "macros/**/*.sql", "models/*.sql", "prometheus/*.yml")
    named = {
        link
        for pattern in patterns
        for file in REPOSITORY.glob(pattern)
        for link in re.findall(r"(?<![\w/])docs/[\w/-]+\.md(?:#[\w-]+)?", file.read_text(encoding="utf-8"))
    }
    assert named
    assert [link for link in named if not resolves(link, REPOSITORY / "README.md")] == []
