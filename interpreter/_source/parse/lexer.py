"""The lexer: splits effect text into logical lines of tokens, and reports the characters that do not belong."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._base.diagnostics import Report
from ..read.nodes import Scalar

_LETTER = r"[^\s\x00-/:-@\[-^`{-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf×÷\u2000-\u2bff\u3000-\u3004\ufeff\uff00-\uff20]"
_TOKEN = re.compile(
    rf"(?P<skip>[ ]+|#[^\n]*)|(?P<end>\n)|(?P<word>{_LETTER}+)"
    r"|(?P<wrong>&&|\|\||=>|=<|<>|===|\+\+|\*=|//|\.\.\.|(?<=\d)\.\d+)"
    r"|(?P<sign>\.\.|[-+=!<>]=|[-+*/%=<>()\[\],.:;])|(?P<other>[\s\S])"
)
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}
_TAB_WIDTH = 4
_REPLACEMENTS = {
    **dict.fromkeys(("&&", "&"), "and"),
    **dict.fromkeys(("||", "|"), "or"),
    **dict.fromkeys("–—−‑‐", "-"),
    **dict.fromkeys(("...", "…"), ".."),
    **{"!": "not", "=>": ">=", "=<": "<=", "<>": "!=", "===": "==", "++": "+= 1", "//": "/", "*=": "x = x * 2"},
    **{"≥": ">=", "≤": "<=", "≠": "!=", "×": "*", "÷": "/", "{": "[", "}": "]", "：": ":", "，": ","},
}


class Token(NamedTuple):
    text: str
    start: int
    end: int


@dataclass
class Line:
    """`below` has the more deeply indented lines under it. It is `broken` if its error was reported."""

    indent: int
    tokens: list[Token] = field(default_factory=list)
    broken: bool = False
    below: list["Line"] = field(default_factory=list)


def split_lines(effect: Scalar, report: Report) -> list[Line]:
    """A line goes on over a line break while a bracket is open and the next line is deeper or closes it."""
    lines: list[Line] = []
    line = Line(0)
    line_start = 0
    is_first_on_line = True
    open_brackets = 0
    for found in _TOKEN.finditer(effect.text):
        kind = found.lastgroup
        text = found[0]
        if kind == "skip":
            continue
        if kind == "end":
            line_start = found.end()
            is_first_on_line = True
            continue
        indent = found.start() - line_start
        continues_line = open_brackets > 0 and (indent > line.indent or text in (")", "]"))
        if is_first_on_line and not continues_line:
            line = Line(indent + _TAB_WIDTH if text == "\t" else indent)
            lines.append(line)
            open_brackets = 0
        is_first_on_line = False
        if kind == "sign" or kind == "word" and (text.isidentifier() or text.isascii() and text.isdigit()):
            open_brackets += _BRACKETS.get(text, 0)
            line.tokens.append(Token(text, found.start(), found.end()))
        elif text == "\t" and line.tokens:
            continue
        elif not line.broken:
            line.broken = True
            code, message, hint = _lexical_error(text)
            report.error(code, effect.part(*found.span()), message, hint)
    return [part for whole in lines for part in _split_at_semicolons(whole, effect, report)]


def _split_at_semicolons(line: Line, effect: Scalar, report: Report) -> Iterator[Line]:
    """`if c: a; b` becomes three lines, of which the last two are deeper."""
    if line.broken or all(token.text != ";" for token in line.tokens):
        yield line
        return
    part = Line(line.indent)
    for token in line.tokens:
        if token.text == ";":
            if any(earlier.text == "then" for earlier in part.tokens):
                hint = "For all of them under the `if`, write `if condition: a; b`. Otherwise start a new line."
                report.error(
                    "syntax", effect.part(token.start, token.end), "it is not clear where this `if` ends", hint
                )
                part.broken = True
            if part.tokens:
                yield part
            part = Line(part.indent)
            continue
        follows_let_name = len(part.tokens) > 1 and part.tokens[-2].text == "let"
        part.tokens.append(token)
        if token.text == ":" and not follows_let_name:  # in `let x: int`, a type follows and no block
            yield part
            part = Line(part.indent + 1)
    if part.tokens:
        yield part


def _lexical_error(text: str) -> tuple[str, str, str]:
    if text == "\t":
        return "tab", "this line is indented with a tab", "Indent with spaces."
    if text in _REPLACEMENTS:
        what = f"`{text}`" if text.isascii() else f"`{text}` ({unicodedata.name(text).lower()})"
        code = "syntax" if text.isascii() else "odd-character"
        return code, f"{what} is not part of the language", f"Write `{_REPLACEMENTS[text]}`."
    if text in "\"'“”‘’„«»`":
        what = "quotes" if text.isascii() else "curly quotes"
        hint = "Write names bare, as in `wood`. Only YAML's own straight quotes may stand round a whole effect."
        return "odd-character", f"{what} have no meaning in an effect", hint
    if text[0] == ".":
        return "syntax", "numbers are whole", "Count in a smaller unit, such as halves or hundredths."
    if text[0].isdigit():
        return "syntax", f"`{text}` is neither a number nor a name", "Put a space or `*` after a number."
    if len(text) == 1 and not text.isprintable():
        name = unicodedata.name(text, "invisible character").lower()
        return "odd-character", f"there is a {name} here", "Delete it, or type an ordinary space."
    return "odd-character", f"`{text}` has no meaning in an effect", "Names hold letters, digits and `_`."
