"""What PyYAML could not read, said in a designer's words and with the fix."""

import re
import unicodedata

import yaml

from ..._base import limits
from ..._base.diagnostics import RulesError, refuse
from ..._base.source import Source, Span

_KEY_AND_VALUE = re.compile(r"\s*(?:- +)?([^\s:#\[{][^:#]*):[ ]+(\S.*)")
_BARE_KEY = re.compile(r"\s*([^\s:#][^:#]*):\s*")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_ODD_SPACE = "\xa0\u1680\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff"
_ODD_INDENT = re.compile(rf"^[ \t]*(?:- *|[\w ]+: *)?([{_ODD_SPACE}])", re.MULTILINE)
_EFFECT_HEADER = re.compile(r"\s*(?:(?:for|if|repeat|while|each|let) |loop:|.* chooses\b)")


def block_form(key: str, value: str) -> str:
    return f"Put the text under a `|`:\n{key}: |\n  {value.strip()[:100]}"


def refuse_odd_characters(source: Source) -> None:
    """Characters that YAML would refuse without a line, or take for part of a key."""
    if found := _CONTROL.search(source.text):
        span = Span(source, found.start(), found.end())
        raise refuse(
            "odd-character", span, f"there is an invisible character (U+{ord(found[0]):04X}) here", "Delete it."
        )
    errors = [
        refuse(
            "odd-character",
            Span(source, *found.span(1)),
            f"this is a {unicodedata.name(found[1]).lower()}, which YAML does not take for a space",
            "It usually comes from a word processor or a web page. Type ordinary spaces instead.",
        ).diagnostics[0]
        for found, _ in zip(_ODD_INDENT.finditer(source.text), range(20), strict=False)
    ]
    if errors:
        raise RulesError(errors)


def explain(error: yaml.MarkedYAMLError, source: Source) -> RulesError:
    mark = error.problem_mark or error.context_mark
    line, column = (min(mark.line, len(source.lines) - 1), mark.column) if mark else (0, 0)
    opened = error.context_mark
    problem = error.problem or ""
    context = error.context or ""
    text = source.lines[line]

    def at(code: str, line: int, column: int, message: str, hint: str) -> RulesError:
        offset = source.offset(line, column)
        return refuse(code, Span(source, offset, offset + 1), message, hint)

    if text.startswith("```"):
        return at("yaml", line, 0, "this line belongs to a chat or a Markdown page", "Delete each line of backticks.")
    if "nesting" in problem:
        return at("limit", line, column, f"the nesting here is {limits.over(limits.NESTING)}", "Flatten it.")
    indent = len(text) - len(text.lstrip())
    if "\t" in text[:indent] or text[column : column + 1] == "\t":
        return at("tab", line, text.index("\t"), "YAML does not allow a tab here", "Indent with spaces.")
    if opened and "quoted scalar" in context:
        if "escape" in problem or "hexdecimal" in problem:
            return at("yaml", line, column, "a backslash has a meaning in double quotes", "Use `/`, or single quotes.")
        return at("yaml", opened.line, opened.column, "this quote is never closed", "Add the closing quote.")
    if "block scalar" in context:
        return at(
            "yaml", line, column, "nothing may follow `|` on its line", "Start the text on the next line, indented."
        )
    if key := _key_without_bar(source, line):
        message = f"the effect under `{key[1]}` is read as YAML, because no `|` follows the colon"
        return at("unquoted-text", key[0], len(source.lines[key[0]].rstrip()) - 1, message, f"Write `{key[1]}: |`.")
    pair = _KEY_AND_VALUE.match(text)
    if opened and "flow" in context and opened.line != line:
        message = "this bracket is not closed, or a comma is missing after it"
        return at("yaml", opened.line, opened.column, message, "Close each `[` with `]` and each `{` with `}`.")
    if pair and column >= pair.start(2):
        value = pair[2]
        if "flow" in context and (value[0] == "{" or " for " not in value):
            hint = "Separate entries with commas, and put quotes round text that holds `:`, `,` or a bracket."
            return at("yaml", line, column, "YAML cannot read what stands between these brackets", hint)
        if value[0] in "[{*&!%@`'\"-?,":
            message = f"YAML gives `{value[0]}` a meaning of its own at the start of a value"
            return at("unquoted-text", line, pair.start(2), message, block_form(pair[1], value))
        if "mapping values" in problem:
            return at("unquoted-text", line, column, "YAML takes this `: ` for a new key", block_form(pair[1], value))
    if opened and "simple key" in context:
        hint = "Write `name: value`, with a space after the colon. If the line belongs to the text above, indent it."
        return at("yaml", opened.line, opened.column, "this line has no `: `", hint)
    if column > indent and "mapping values" not in problem:
        return at("yaml", line, column, "YAML cannot read this", "Put the text in quotes, or under a `|`.")
    hint = "Line it up with the other entries of its list or section, and check that the line above ends as it should."
    return at("yaml", line, indent, "the indentation of this line does not fit the lines above", hint)


def _key_without_bar(source: Source, line: int) -> tuple[int, str] | None:
    """The nearest key above `line` that has nothing after its colon and an effect below it."""
    effect_seen = False
    deepest = 1000
    for number in range(line, max(-1, line - 40), -1):
        text = source.lines[number]
        indent = len(text) - len(text.lstrip())
        if _EFFECT_HEADER.match(text):
            effect_seen = True
        elif text.strip() and indent < deepest and number < line:
            if (key := _BARE_KEY.fullmatch(text)) and effect_seen:
                return number, key[1]
            if text.rstrip().endswith("|"):
                return None
        if text.strip():
            deepest = min(deepest, indent)
    return None
