"""Reads the Jinja of a project's models and macros with Jinja2's own lexer and parser. Nothing is rendered.

Text with a syntax error reads as empty, as dbt will report it.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from dbt_odcs.model import NodeRef

if TYPE_CHECKING:
    from jinja2 import Environment, nodes

DYNAMIC = "{{ ... }}"  # stands for a value that is known only when dbt runs
UNKNOWN_KEYS = "config()"  # the key for a whole mapping that is passed to `config()`


class Call(NamedTuple):
    function: str  # such as `ref` or `config.set`
    arguments: list[Any]
    keywords: list[tuple[Any, Any]]


class Piece(NamedTuple):
    """A tag, or the text between two tags."""

    text: str
    tokens: tuple[str, ...] = ()  # of a tag, without its delimiters and spaces
    keyword: str | None = None  # of a statement, such as `if`


class Block(NamedTuple):
    """A statement with its end tag, such as a macro."""

    keyword: str
    pieces: tuple[Piece, ...]

    @property
    def name(self) -> str:
        return "".join(self.pieces[0].tokens[1:2])

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @property
    def body(self) -> str:
        return "".join(piece.text for piece in self.pieces[1:-1])


@cache
def _environment() -> "Environment":
    from jinja2 import Environment  # slow to import

    return Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], keep_trailing_newline=True)


@lru_cache(maxsize=4096)
def pieces_of(text: str) -> tuple[Piece, ...]:
    """Splits a template into tags and text, without comments."""
    from jinja2 import TemplateSyntaxError

    pieces: list[Piece] = []
    tag: list[tuple[str, str]] = []
    try:
        for _, kind, value in _environment().lex(text):
            if kind in ("block_end", "variable_end"):
                tokens = tuple(token for type_, token in tag[1:] if type_ != "whitespace")
                keyword = tokens[0] if kind == "block_end" and tokens else None
                pieces.append(Piece("".join(token for _, token in tag) + value, tokens, keyword))
                tag = []
            elif tag or kind in ("block_begin", "variable_begin"):
                tag.append((kind, value))
            elif not kind.startswith("comment"):
                pieces.append(Piece(value))
    except TemplateSyntaxError:
        pass  # dbt ignores what stands outside a macro file's blocks, so the pieces so far still count
    return tuple(pieces)


def blocks_of(text: str, *keywords: str) -> Iterator[Block]:
    """The outermost blocks of these kinds, which may be dbt's own, such as `snapshot`. `set x = 1` is a block too."""
    pieces, start, depth = pieces_of(text), 0, 0
    for index, piece in enumerate(pieces):
        if piece.keyword == "set" and "=" in piece.tokens:
            yield from [Block("set", (piece,))] * ("set" in keywords and not depth)
        elif piece.keyword in keywords and not depth:
            start, depth = index, 1
        elif depth and piece.keyword in (keyword := pieces[start].keyword, f"end{keyword}"):
            depth += 1 if piece.keyword == keyword else -1
            yield from [Block(str(keyword), pieces[start : index + 1])] * (not depth)


@lru_cache(maxsize=4096)
def calls_of(text: str) -> list[Call]:
    """A mapping that is passed whole counts as keywords. An argument that is not a literal is DYNAMIC."""
    from jinja2 import TemplateSyntaxError, nodes

    try:
        template = _environment().parse(text)
    except TemplateSyntaxError:
        return []
    calls = []
    for call in template.find_all(nodes.Call):
        function = _dotted_name(call.node)
        keywords = [(keyword.key, _literal(keyword.value)) for keyword in call.kwargs]
        for mapping in filter(None, (*call.args, call.dyn_kwargs)) if function == "config" else ():
            if isinstance(mapping, nodes.Dict):
                keywords += [(_literal(pair.key), _literal(pair.value)) for pair in mapping.items]
            else:
                keywords.append((UNKNOWN_KEYS, _literal(mapping)))
        calls.append(Call(function, [_literal(argument) for argument in call.args], keywords))
    # A hook is a string that dbt renders later, and its refs are the model's too.
    hooks = (each.value for each in template.find_all(nodes.Const) if "{{" in str(each.value))
    return calls + [call for hook in hooks for call in calls_of(hook) if call.function in ("ref", "source")]


def python_calls_of(code: str) -> list[Call]:
    """The same for a Python model, in which `dbt.ref()` is `ref()`."""
    import ast

    def literal(node: ast.expr) -> Any:
        try:
            return ast.literal_eval(node)
        except (ValueError, TypeError):
            return DYNAMIC

    try:
        calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    except (SyntaxError, ValueError):
        return []
    return [
        Call(name.removeprefix("dbt."), [*map(literal, call.args)], [(k.arg, literal(k.value)) for k in call.keywords])
        for call in calls
        if (name := ast.unparse(call.func)).startswith("dbt.")
    ]


def _dotted_name(node: "nodes.Expr") -> str:
    from jinja2 import nodes

    if isinstance(node, nodes.Getattr):
        return f"{_dotted_name(node.node)}.{node.attr}"
    return node.name if isinstance(node, nodes.Name) else ""


def _literal(node: "nodes.Expr") -> Any:
    from jinja2 import nodes

    try:
        return node.as_const()
    except nodes.Impossible:
        return DYNAMIC


def node_refs(calls: list[Call]) -> list[NodeRef]:
    """The `ref()` and `source()` calls whose names are literal."""
    found = []
    for function, names, keywords in calls:
        if DYNAMIC in names or not all(isinstance(name, str) for name in names):
            continue
        if function in ("ref", "builtins.ref") and len(names) in (1, 2):
            version = next(
                (str(value) for key, value in keywords if key in ("v", "version") and value is not None), None
            )
            found.append(NodeRef(names[-1], version, None, names[0] if names[1:] else None))
        elif function in ("source", "builtins.source") and len(names) == 2:
            found.append(NodeRef(names[1], None, names[0]))
    return found


def config_set_by(calls: list[Call]) -> dict[str, Any]:
    """A key that is set to two values, as in the branches of an `if`, is DYNAMIC."""
    config: dict[str, Any] = {}
    for function, arguments, keywords in calls:
        pairs = keywords if function == "config" else []
        if function == "config.set" and len(arguments) == 2:
            pairs = [(arguments[0], arguments[1])]
        for key, value in pairs:
            config[key] = value if config.get(key, value) == value else DYNAMIC
    return config
