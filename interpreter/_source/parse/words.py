"""Splits effect text into lines of words and signs, and names the characters that do not belong."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._base.diagnostics import Report
from ..read.nodes import Scalar

_RESERVED_WORDS = "and or not in if then else for where by from to of as true false none chooses"
RESERVED = frozenset(_RESERVED_WORDS.split())
"""The words that cannot name a variable."""

_LETTER = r"[^\s\x00-/:-@\[-^`{-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf×÷\u2000-\u2bff\u3000-\u3004\ufeff\uff00-\uff20]"
_WORD = re.compile(
    rf"(?P<skip>[ ]+|#[^\n]*)|(?P<end>\n)|(?P<word>{_LETTER}+)"
    r"|(?P<wrong>&&|\|\||=>|=<|<>|===|\+\+|\*=|//|\.\.\.|(?<=\d)\.\d+)"
    r"|(?P<sign>\.\.|[-+=!<>]=|[-+*/%=<>()\[\],.:;])|(?P<other>[\s\S])"
)
_INSTEAD = {
    **dict.fromkeys(("&&", "&"), "and"),
    **dict.fromkeys(("||", "|"), "or"),
    **dict.fromkeys("–—−‑‐", "-"),
    **dict.fromkeys(("...", "…"), ".."),
    **{"!": "not", "=>": ">=", "=<": "<=", "<>": "!=", "===": "==", "++": "+= 1", "//": "/", "*=": "x = x * 2"},
    **{"≥": ">=", "≤": "<=", "≠": "!=", "×": "*", "÷": "/", "{": "[", "}": "]", "：": ":", "，": ","},
}


class Word(NamedTuple):
    text: str
    start: int
    end: int


@dataclass
class Line:
    indent: int
    words: list[Word] = field(default_factory=list)
    broken: bool = False
    below: list["Line"] = field(default_factory=list)


def split_lines(effect: Scalar, report: Report) -> list[Line]:
    """A line goes on over a line break while a bracket is open and the next line is deeper or closes it."""
    lines: list[Line] = []
    line, line_start, fresh, depth = Line(0), 0, True, 0
    for found in _WORD.finditer(effect.text):
        kind, text = found.lastgroup, found[0]
        if kind == "end":
            line_start, fresh = found.end(), True
        elif kind != "skip":
            indent = found.start() - line_start
            if fresh and not (depth > 0 and (indent > line.indent or text in ")]")):
                lines.append(line := Line(indent + 4 * (text == "\t")))
                depth = 0
            fresh = False
            if kind == "sign" or kind == "word" and (text.isidentifier() or text.isascii() and text.isdigit()):
                depth += (text in ("(", "[")) - (text in (")", "]"))
                line.words.append(Word(text, found.start(), found.end()))
            elif text == "\t" and line.words:
                continue
            elif not line.broken:
                line.broken = True
                code, message, hint = _complaint(text)
                report.error(code, effect.part(*found.span()), message, hint)
    return [part for whole in lines for part in _at_semicolons(whole, effect, report)]


def _at_semicolons(line: Line, effect: Scalar, report: Report) -> Iterator[Line]:
    """`if c: a; b` becomes three lines, of which the last two are deeper."""
    if line.broken or all(word.text != ";" for word in line.words):
        yield line
        return
    part = Line(line.indent)
    for word in line.words:
        texts = [earlier.text for earlier in part.words] if word.text in (";", ":") else []
        if word.text == ";" and "then" in texts:
            hint = "For all of them under the `if`, write `if condition: a; b`. Otherwise start a new line."
            report.error("syntax", effect.part(word.start, word.end), "it is not clear where this `if` ends", hint)
            part.broken = True
        part.words += [word] * (word.text != ";")
        if word.text == ";" or word.text == ":" and texts[-2:-1] != ["let"]:
            yield from [part] * bool(part.words)
            part = Line(part.indent + (word.text == ":"))
    yield from [part] * bool(part.words)


def _complaint(text: str) -> tuple[str, str, str]:
    if text == "\t":
        return "tab", "this line is indented with a tab", "Indent with spaces."
    if text in _INSTEAD:
        what = f"`{text}`" if text.isascii() else f"`{text}` ({unicodedata.name(text).lower()})"
        code = "syntax" if text.isascii() else "odd-character"
        return code, f"{what} is not part of the language", f"Write `{_INSTEAD[text]}`."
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
