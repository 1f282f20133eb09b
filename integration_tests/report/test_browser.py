"""The site of a real project, in Chromium with no network."""

import pytest

from harness.history import load, shop
from harness.programs import require
from harness.project import contract

pytestmark = pytest.mark.extended
MARKUP = "</title></script>\"'><img src=x onerror=document.title=1>{{ 7 * 7 }}"
LONG = "a_name_that_goes_on" * 3
HEBREW = "הזמנות של 2020!"
# Where a text's first occurrence in an element is drawn.
LEFT_OF = """(element, text) => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = document.createRange();
  while (texts.nextNode() && !texts.currentNode.data.includes(text));
  const start = texts.currentNode.data.indexOf(text);
  range.setStart(texts.currentNode, start);
  range.setEnd(texts.currentNode, start + text.length);
  return range.getBoundingClientRect().left;
}"""


@pytest.fixture(scope="module")
def site(new_project):
    project = shop(new_project("duckdb", settings={"history": True}))
    for orders, bad in ((10, False), (11, False), (12, True)):
        load(project, orders=orders, bad=bad)
        project.dbt("build", "--exclude", "package:dbt_odcs", expect=int(bad))
    urls = ["https://example.com/a?b=1&c=2", "mailto:a@example.com", "javascript:void(0)", " JAVASCRIPT:0", "data:,x"]
    marked = contract(
        "marked",
        [{"name": "id", "description": MARKUP, "classification": MARKUP, "logicalTypeOptions": {"pattern": MARKUP}}],
        id=MARKUP,
        tags=[MARKUP],
        team={"name": MARKUP},
        description={"purpose": MARKUP, "usage": MARKUP},
        support=[{"channel": MARKUP, "url": url} for url in urls],
        contractCreatedTs="2020-02-03T10:00:00Z",
    )
    project.write("contracts/marked.yaml", {**marked, "name": MARKUP})
    project.write("models/marked.sql", "select 'a' as id")
    column = {"name": "סכום", "physicalName": "total_7", "businessName": "Gross takings", "description": "ללא מע״מ."}
    hebrew = contract("sums", [column], id="hebrew", team={"name": "כספים"}, description={"purpose": HEBREW})
    hebrew["slaProperties"] = [{"property": "completeness", "value": 90, "unit": "percent", "element": "sums.סכום"}]
    hebrew["schema"][0]["properties"].append({"name": "מצב", "enum": [{"value": "חדש"}, {"value": "5"}]})
    project.write("contracts/sums.yaml", hebrew)
    project.write("models/sums.sql", "select 1 as total_7")
    fields = [{"name": f"a_field_with_a_long_name_{n}", "physicalType": "text"} for n in range(9)]
    fields.append({"name": "postcode", "physicalType": "text"})
    struct = "struct(" + ",".join(f"{each['name']} text" for each in fields).replace(" ", "_") + ")"
    address = {"name": "address", "logicalType": "object", "properties": fields}
    columns = [address, {"name": "wide", "physicalType": struct, "description": "Still in view"}]
    ended = [{"property": "endOfSupport", "value": "2020-01-31"}]
    project.write("contracts/long.yaml", contract(LONG, columns, id="long", team={"name": LONG}, slaProperties=ended))
    project.write(f"models/{LONG}.sql", "select 1 as id")
    project.odcs("report", "--out", "site")
    return project.root / "site"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    executable = require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def page(site, browser):
    """At the index. No test may cause a console message, or a request for anything but a page."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    page.goto((site / "index.html").as_uri())
    yield page
    page.context.close()
    assert faults == []


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("PLACED_AT", ["orders"]),
        ("blocked checkout", ["customers", "products"]),
        *((words, ["sums"]) for words in ("סכום", "total_7", "gross takings", "ללא")),
        ("products_v1", ["products"]),
        ("nowhere", []),
    ],
)
def test_search(page, words, found):
    page.fill("#search", words)
    assert page.locator("#contracts tbody tr:visible td > a").all_inner_texts() == found
    assert page.is_visible("#nothing") == (not found)


@pytest.mark.parametrize(
    ("words", "title", "column"),
    [
        ("orders.amount", "orders", "amount"),
        ("orders_v1.ema", "orders", "email"),
        ("address.postcode", LONG, "address.postcode"),
    ],
)
def test_a_search_shows_and_links_the_column(page, words, title, column):
    page.fill("#search", words)
    assert page.locator("#contracts tbody tr:visible a").all_inner_texts() == [title, column]
    page.locator(".matches a").click()
    assert page.inner_text("tr:target code >> nth=0") == column


def test_long_names_and_types_wrap(page, site):
    page.set_viewport_size({"width": 1280, "height": 800})
    overflowing = "[...document.querySelectorAll('.scroll, html')].filter(e => e.scrollWidth > e.clientWidth).length"
    for file in site.rglob("*.html"):
        page.goto(file.as_uri())
        assert page.evaluate(overflowing) == 0, file.name


def test_an_active_version_past_its_end_has_a_notice(page):
    page.get_by_role("link", name=LONG).click()
    assert "ended on 31 Jan 2020" in page.inner_text(".ending")
    assert "still says that it is active" in page.inner_text(".ending")


def test_a_search_survives_back(page):
    page.fill("#search", "gross takings")
    page.get_by_role("link", name="sums").click()
    page.go_back()
    assert page.input_value("#search") == "gross takings"
    assert page.locator("#contracts tbody tr:visible td > a").all_inner_texts() == ["sums"]


def test_right_to_left_text_reads_in_order(page):
    page.get_by_role("link", name="sums").click()

    def from_the_left(selector, *texts):
        return sorted(texts, key=lambda text: page.locator(selector).evaluate(LEFT_OF, text))

    assert from_the_left(".lead", "הזמנות", "2020", "!") == ["!", "2020", "הזמנות"]
    assert from_the_left("[data-clause='מצב.enum'] .main", "5", "חדש") == ["חדש", "5"]


def test_a_contract_shows_its_breach_against_the_limit(page):
    page.get_by_role("link", name="orders", exact=True).click()
    assert "was not published" in page.inner_text(".attempt")
    assert "{{ ref('shop', 'orders', v=1) }}" in page.inner_text(".use")
    assert "0%" in page.inner_text("[data-clause='email.completeness'] .number")
    plot = page.locator(".plot", has_text="email.completeness")
    first, second, third = (dot.bounding_box() for dot in plot.locator("circle").all())
    assert first["x"] < second["x"] < third["x"]
    assert second["y"] < plot.locator(".limit").bounding_box()["y"] < third["y"]
    assert page.get_by_role("cell", name="order_totals v1").is_visible()
    page.get_by_role("link", name="All contracts").click()
    assert page.is_visible("#search")


def test_a_contracts_text_stays_text(page):
    assert page.locator("img").count() == 0
    page.get_by_role("link", name=MARKUP).click()
    assert page.locator("img, script").count() == 0
    assert page.title().startswith(MARKUP)
    assert page.inner_text(".lead") == MARKUP
    addresses = {link.get_attribute("href") for link in page.locator("a").all()}
    outward = {address for address in addresses if not address.startswith(("../", "#"))}
    assert outward == {"https://example.com/a?b=1&c=2", "mailto:a@example.com"}
    assert "Created 3 Feb 2020" in page.inner_text(".timeline")


def test_every_page_fits_a_phone(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    for file in site.rglob("*.html"):
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, file.name
    for file, selector in (("index", ".owner"), ("contracts/orders-v1", "[data-clause='email.completeness'] .number")):
        page.goto((site / f"{file}.html").as_uri())
        box = page.locator(selector).first.bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] <= 390, selector
