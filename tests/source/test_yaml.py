"""The corners of YAML in which parsers differ."""

import pytest

from charon._base.diagnostics import Report, RulesError
from charon._source.read import nodes
from charon._source.read.text import source_of
from charon._source.read.yaml_tree import read_yaml


def read(text):
    return read_yaml(source_of(text, "game.yaml"), Report())


@pytest.mark.parametrize(
    ("text", "scalars"),
    [
        ("a: {doc: Who wins?}", ["a", "doc", "Who wins?"]),
        ("a: [Who? Me?, b ? c]", ["a", "Who? Me?", "b ? c"]),
        ("a: b\t\nc: 'd'\t# e\nf:\tg\th\ni: [j,\tk]\t", ["a", "b", "c", "d", "f", "g\th", "i", "j", "k"]),
        ("a: b\n  \tc", ["a", "b c"]),
        ("a: |\t# b\n  c\td\ne: |-# f\n  g", ["a", "c\td\n", "e", "g"]),
        ("%YAML\t1.1\n---\na: b", ["a", "b"]),
    ],
)
def test_tabs_and_question_marks_are_read(text, scalars):
    assert sorted(node.text for node in nodes.walk(read(text)) if isinstance(node, nodes.Scalar)) == sorted(scalars)


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("a:\n\tb: c", "tab", 2),
        ("a: b\n\tc: d", "tab", 2),
        ("a: |\n  b\n\tc", "tab", 3),
        ("a: {b:, c: d}", "unquoted-text", 1),
        ('a: "\\ud800"', "yaml", 1),
        ('a: b\nc: "\\U00110000"', "yaml", 2),
        ("a:\n  b: [c", "yaml", 2),
        pytest.param("a: " + "[" * 5000, "limit", 1, id="deep"),
    ],
)
def test_what_cannot_be_read_is_refused_at_its_line(text, code, line):
    with pytest.raises(RulesError) as caught:
        read(text)
    assert [(found.code, found.line) for found in caught.value.diagnostics] == [(code, line)]
