"""Reads the report's site as a person would."""

import html
import json
import re


def text_of(markup):
    markup = re.sub(r"</?(bdi|code|a|b)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


class Page:
    """`data` is the contract's entry in the command's JSON."""

    def __init__(self, site, data):
        self.data, self.html = data, (site / data["page"]).read_text(encoding="utf-8").partition("<body>")[2]

    def part(self, start, end):
        """The text of the first element whose tag holds `start`, up to `end`; None if there is none."""
        found = re.search(f"{re.escape(start)}[^>]*>(.*?){re.escape(end)}", self.html, re.DOTALL)
        return found and text_of(found[1])

    def clause(self, id_):
        return self.part(f'data-clause="{id_}"', "</tr>")

    @property
    def text(self):
        return text_of(self.html)

    @property
    def badge(self):
        return self.part('class="badge', "</span>")

    @property
    def readers(self):
        return self.part('class="card readers', "</div>")

    @property
    def attempt(self):
        return self.part('class="card attempt', "</div>")


def pages_of(project):
    """Writes the site, and gives its pages by contract id."""
    output = json.loads(project.odcs("report", "--out", "site", "--format", "json").stdout)
    return {each["id"]: Page(project.root / "site", each) for each in output["contracts"]}
