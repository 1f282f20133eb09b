import pytest

from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.odcs.editing import Editor

ENTRY = {"p": "2030-01-31"}


def edited(text, change):
    editor = Editor(text.encode(), "c.yaml")
    change(editor.document(order=("first", "z")))
    return editor.spliced().decode()


def put(path, value):
    """A number at the end of the path appends."""

    def change(part):
        *parents, key = [step for step in path if isinstance(step, str)]
        for parent in parents:
            part = part.inside(parent)
        (part.include if isinstance(path[-1], int) else part.set)(key, value)

    return change


@pytest.mark.parametrize(
    ("before", "path", "value", "after"),
    [
        ("é: 😀 # x\na:   old   # why\n", ("a",), "new", "é: 😀 # x\na:   new   # why\n"),
        ("a: 'old'\nb: \"old\"", ("b",), "new", "a: 'old'\nb: \"new\""),
        ("a: 1\n", ("b",), ["1e3", "-.5"], "a: 1\nb:\n- '1e3'\n- '-.5'\n"),
        ("a:\nb: 1\n", ("a",), "new", "a: new\nb: 1\n"),
        ("a: 1 # one\n\n# end\n", ("b",), "new", "a: 1 # one\nb: new\n\n# end\n"),
        ("\ufeffa: 1\r\n", ("l", 0), ENTRY, "\ufeffa: 1\r\nl:\r\n- p: '2030-01-31'\r\n"),
        ("l:\n  - a: |\n      x\n\nz: 1\n", ("l", 1), "new", "l:\n  - a: |\n      x\n  - new\n\nz: 1\n"),
        ("l:\n- a\nz: 1\n", ("l", 1), "new", "l:\n- a\n- new\nz: 1\n"),
        ("l:\n- - a\n", ("l", 1), "new", "l:\n- - a\n- new\n"),
        ("a: |\n  x", ("b",), True, "a: |\n  x\nb: true"),
        ("l: []\n", ("l", 0), ENTRY, "l: [{p: '2030-01-31'}]\n"),
        ("l:\nz: 1\n", ("l", 0), ENTRY, "l: [{p: '2030-01-31'}]\nz: 1\n"),
        ("m: {a: 1,}\n", ("m", "b", "c"), "x, y", "m: {a: 1, b: {c: 'x, y'},}\n"),
        ("x: &x 1\nl:\n  - *x\n", ("l", 1), "new", "x: &x 1\nl:\n  - *x\n  - new\n"),
        ('{"e":"\\ud83d\\ude00","a":1}', ("a",), "new", '{"e":"\\ud83d\\ude00","a":"new"}'),
        ('{\n\t"a": 1.10\n}\n', ("l", 0), ENTRY, '{\n\t"a": 1.10,\n\t"l": [{"p": "2030-01-31"}]\n}\n'),
    ],
)
def test_set_touches_nothing_else(before, path, value, after):
    assert edited(before, put(path, value)) == after


def test_many_changes_in_one_go():
    def change(part):
        part.set("first", 1)
        for name in "bc":
            part.named("l", name).set("n", 2)
            part.inside("m").include("k", name)
            part.inside("e").set(name, 3)
        part.parts("l")[0].remove("x")
        part.remove("z")

    before = "a: 0\nz: 1\nl:\n  - x: 1\n    name: b # b\nm:\n  k: [a]\ne: {}\n"
    after = "a: 0\nfirst: 1\nl:\n  - name: b # b\n    n: 2\n  - name: c\n    n: 2\nm:\n  k: [a, b, c]\n"
    assert edited(before, change) == after + "e: {b: 3, c: 3}\n"


@pytest.mark.parametrize(
    ("before", "index", "after"),
    [
        ("l:\r\n  - a: 1 # gone\r\n    b: 2\r\n  # stays\r\n  - c\r\n", 0, "l:\r\n  # stays\r\n  - c\r\n"),
        ("l:\n  - a\n  -\n    b: 2\nz: 1\n", 0, "l:\n  - a\nz: 1\n"),
        ("l:\n  - a\nz: 1\n", None, "z: 1\n"),
        ("l: [a, {b: 1}, c]\n", 0, "l: [a, c]\n"),
        ("l: [{b: 1},]\n", 0, "l: []\n"),
        ('{\n "a": 1,\n "l": [\n  {"b": 2}\n ]\n}', None, '{\n "a": 1\n}'),
    ],
)
def test_remove_touches_nothing_else(before, index, after):
    assert edited(before, lambda part: part.remove("l", None if index is None else part.parts("l")[index])) == after


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("a: &v 1\nb: *v\n", ("a",)),
        ("a: &l [1]\nb: *l\n", ("b", 1)),
        ("a: &l [1]\nb: *l\n", ("a", 1)),
        ("a: &m {l: [1]}\nb: {<<: *m}\n", ("b", "l", 1)),
    ],
)
def test_an_edit_that_an_anchor_would_spread_or_lose_is_refused(text, path):
    with pytest.raises(CannotProceed, match="cannot be edited"):
        edited(text, put(path, "new"))


@pytest.mark.parametrize(("document", "kept"), [(0, "# top\na: 1\n"), (1, "---\n# b\nb: 2\n"), (2, "---\nc: 3")])
def test_one_document_of_several_is_kept(document, kept):
    editor = Editor(b"# top\na: 1\n---\n# b\nb: 2\n---\nc: 3", "c.yaml")
    assert editor.only(Location("c.yaml", (2, 5, 7)[document])).spliced().decode() == kept
