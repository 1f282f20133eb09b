"""Only dbt can tell the value of a computed config. Its expression, with all that it reads, stands in for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dbt_odcs.dbt.user_project.facts import CONFIG_CALL, DYNAMIC, ModelFile, is_dynamic, without_comments
from dbt_odcs.model.names import digest
from dbt_odcs.project.files.root import Project

_VAR = re.compile(r"""\bvar\(\s*['"]([^'"]+)['"]""")
_SET = re.compile(r"(?s)\{%[-+]?\s*set\s+(\w+)\s*(=.*?%\}|[-+]?%\}.*?endset)")
_BRANCHES = re.compile(r"(?s)\{%[-+]?\s*if\b(.*?)endif")
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\{[{%]|[%}]\}|[=!<>]=|\w+|\S""")
_TAG = re.compile(r"(?s)\{\{.*?\}\}(?!\s*[,)}])|\{%.*?%\}")


@dataclass(frozen=True)
class Inputs:
    variables: Mapping[str, Any]
    macros: Mapping[str, str]

    @staticmethod
    def of(project: Project, macros: Mapping[str, str]) -> "Inputs":
        given = project.config.get("vars")
        variables = given if isinstance(given, dict) else {}
        scoped = variables.get(project.name)
        return Inputs({**variables, **(scoped if isinstance(scoped, dict) else {})}, macros)

    def spelled_out(self, config: Mapping[str, Any], sql: str = "") -> dict[str, Any]:
        """`sql` is the file whose `set` tags the values may read."""
        return {key: self._value(value, sql) for key, value in config.items()}

    def _value(self, value: Any, sql: str) -> Any:
        if isinstance(value, dict):
            return self.spelled_out(value, sql)
        if isinstance(value, list):
            return [self._value(item, sql) for item in value]
        if not is_dynamic(value):
            return value
        value = _TAG.sub(lambda tag: _formatted(tag[0]), value)
        definitions = self._definitions(value, sql)
        names = sorted({*_VAR.findall(" ".join([value, *definitions.values()]))} & self.variables.keys())
        known = [f"{name} = {self.variables[name]}" for name in names]
        known += (f"{name} = #{digest(_formatted(text))}" for name, text in sorted(definitions.items()))
        return f"{value} with {', '.join(known)}" if known else value

    def _definitions(self, text: str, sql: str = "") -> dict[str, str]:
        """Of the macros and `set` variables that the text uses, directly or not."""
        local: dict[str, str] = {}
        for name, body in _SET.findall(sql):
            local[name] = local.get(name, "") + body
        found: dict[str, str] = {}
        texts = [text]
        for each in texts:
            code = re.sub(r"""'[^']*'|"[^"]*\"""", "", each) if each is text else each
            for name in {*re.findall(r"\w+", code)} - found.keys():
                if body := local.get(name) or self.macros.get(name):
                    found[name] = body
                    texts.append(body)
        return found

    def config_of(self, file: ModelFile) -> dict[str, Any]:
        """What its SQL sets, itself or through a macro. A computed or conditional value is its expression."""
        tags = _TAG.findall(without_comments(file.text))
        found: dict[str, Any] = {}
        for name in self._definitions(" ".join(tags)):
            if CONFIG_CALL.search(self.macros[name]):
                calls = " ".join(tag for tag in tags if name in self._definitions(tag))
                macro = ModelFile("", (), f"{{% macro {name}{self.macros[name]}{{% endmacro %}}")
                found |= {key: calls if is_dynamic(value) else value for key, value in _as_written(macro).items()}
        return found | _as_written(file)


def _as_written(file: ModelFile) -> dict[str, Any]:
    found, text = dict(file.config), without_comments(file.text)
    calls = " ".join(filter(CONFIG_CALL.search, _TAG.findall(text)))
    for key in (key for key, value in file.config.items() if value == DYNAMIC):
        written = re.search(rf"""(?s)\b{re.escape(key)}['"]?\s*[=:](.*?)(,\s*\w+\s*=[^=]|\)\s*-?\}}\}})""", calls)
        found[key] = f"{{{{ {written[1].strip().rstrip(',')} }}}}" if written else calls
    for block in filter(CONFIG_CALL.search, _BRANCHES.findall(text)):
        keys = (key for key in file.config if re.search(rf"""\b{re.escape(key)}['"]?\s*[=:,]""", block))
        found |= dict.fromkeys(keys, f"{{% if {' '.join(block.split())} endif %}}")
    return found


def _formatted(code: str) -> str:
    """The same whichever spaces, quotes and last commas a formatter chose."""
    text = ""
    for token in _TOKEN.findall(code):
        text = text.removesuffix(",") if token in (")", "]", "}") else text
        is_tight = token in (",", ".", "(", ")", "]") or text.endswith(("(", "[", ".")) or not text
        text += " " * (not is_tight) + (f"'{token[1:-1]}'" if token[0] == '"' and token[1:] else token)
    return text
