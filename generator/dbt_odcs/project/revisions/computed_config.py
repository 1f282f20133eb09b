"""Only dbt can tell the value of a computed config. Its expression, with all that it reads, stands in for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dbt_odcs.dbt.user_project.facts import ModelFile, is_dynamic
from dbt_odcs.dbt.user_project.jinja import DYNAMIC, Piece, blocks_of, pieces_of
from dbt_odcs.model.names import digest
from dbt_odcs.project.files.root import Project

_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")


@dataclass(frozen=True)
class ConfigInputs:
    variables: Mapping[str, Any]
    macros: Mapping[str, str]

    @staticmethod
    def of(project: Project, macros: Mapping[str, str]) -> "ConfigInputs":
        given = project.config.get("vars")
        variables = given if isinstance(given, dict) else {}
        scoped = variables.get(project.name)
        return ConfigInputs({**variables, **(scoped if isinstance(scoped, dict) else {})}, macros)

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
        definitions = self._definitions(value, sql)
        read = {name for text in (value, *definitions.values()) for name in _variables(text)}
        known = [f"{name} = {self.variables[name]}" for name in sorted(read & self.variables.keys())]
        known += (f"{name} = #{_digest(text)}" for name, text in sorted(definitions.items()))
        return f"{_formatted(value)} with {', '.join(known)}" if known else _formatted(value)

    def _definitions(self, text: str, sql: str = "") -> dict[str, str]:
        """Returns the definitions of the macros and `set` variables that the text uses, directly or not."""
        local: dict[str, str] = {}
        for block in blocks_of(sql, "set"):
            local[block.name] = local.get(block.name, "") + block.text
        found: dict[str, str] = {}
        texts = [text]
        for each in texts:
            # A macro can name another in a string, as it does for `adapter.dispatch`.
            names = {token if each is text else token.strip("'\"") for token in _tokens(pieces_of(each))}
            for name in names - found.keys():
                if body := local.get(name) or self.macros.get(name):
                    found[name] = body
                    texts.append(body)
        return found

    def config_of(self, file: ModelFile) -> dict[str, Any]:
        """What its SQL sets, itself or through a macro. A computed or conditional value is its expression."""
        found: dict[str, Any] = {}
        for name in sorted(self._definitions(file.text) if self.macros else ()):
            if config := _as_written(ModelFile("", (), self.macros[name])):
                tags = (piece.text for piece in pieces_of(file.text) if piece.tokens)
                calls = " ".join(tag for tag in tags if name in self._definitions(tag))
                found |= {key: calls if is_dynamic(value) else value for key, value in config.items()}
        return found | _as_written(file)


def _as_written(file: ModelFile) -> dict[str, Any]:
    found = dict(file.config)
    if not found or file.is_python:
        return found
    for key in (key for key, value in file.config.items() if value == DYNAMIC):
        tags = [piece for piece in pieces_of(file.text) if "config" in piece.tokens]
        expression = _argument(key, _tokens(tags))
        found[key] = f"{{{{ {_joined(expression)} }}}}" if expression else " ".join(tag.text for tag in tags)
    for block in blocks_of(file.text, "if") if "endif" in file.text else ():
        found |= dict.fromkeys(ModelFile("", (), block.text).config, " ".join(block.text.split()))
    return found


def _tokens(pieces: Iterable[Piece]) -> list[str]:
    return [token for piece in pieces for token in piece.tokens]


def _variables(text: str) -> list[str]:
    """The names that it passes to `var()`."""
    tokens = _tokens(pieces_of(text))
    return [tokens[at + 2].strip("'\"") for at in range(len(tokens) - 2) if tokens[at : at + 2] == ["var", "("]]


def _argument(key: str, tokens: Sequence[str]) -> Sequence[str]:
    """The tokens of the first value that follows `key=` or `'key':`."""
    starts = (at + 2 for at in range(len(tokens) - 2) if tokens[at].strip("'\"") == key and tokens[at + 1] in "=:")
    rest, depth = tokens[next(starts, len(tokens)) :], 0
    for length, token in enumerate(rest):
        depth += (token in _OPENING) - (token in _CLOSING)
        if depth < 0 or (depth == 0 and token == ","):
            return rest[:length]
    return rest


def _formatted(text: str) -> str:
    """Normalises the spaces, quotes and trailing commas inside the tags, so that a formatter changes nothing."""
    return "".join(
        ("{%% %s %%}" if piece.keyword else "{{ %s }}") % _joined(piece.tokens) if piece.tokens else piece.text
        for piece in pieces_of(text)
    )


def _digest(text: str) -> str:
    words = ([_joined(piece.tokens)] if piece.tokens else piece.text.split() for piece in pieces_of(text))
    return digest(" ".join(word for each in words for word in each))


def _joined(tokens: Iterable[str]) -> str:
    text = ""
    for token in tokens:
        text = text.removesuffix(",") if token in _CLOSING else text
        is_tight = token in (",", ".", "(", ")", "]") or text.endswith(("(", "[", ".")) or not text
        text += " " * (not is_tight) + (f"'{token[1:-1]}'" if token[0] == '"' else token)
    return text
