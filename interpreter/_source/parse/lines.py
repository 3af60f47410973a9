"""Parses one line with Lark, deciding word by word whether it is a keyword or the designer's own name."""

from functools import cache
from typing import Any

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedToken

from ..._base import limits
from ..._base.diagnostics import RulesError, refuse, too_big
from ..._base.wording import closest, listed
from ..read.nodes import Scalar
from . import tables
from .syntax import ABSENT, Syntax
from .words import RESERVED, Word

_FORMS = {
    "let": "let name = value",
    "run": "run phase",
    "if": "if condition then statement`, or `if condition:",
    "for": "for p in players:",
    "repeat": "repeat 3:",
    "while": "while condition:",
    "loop": "loop:",
    "end": "end game",
    "each": "each p in players chooses secretly:`, or `each p in players at once:",
    "return": "return value",
    "instead": "instead: statement",
    "lay": "lay t on c turned r",
    "move": "move 2 of wood from bank to p.goods",
    "add": "add 2 of wood to p.goods",
    "remove": "remove 2 of wood from p.goods",
    "draw": "draw c from deck",
    "deal": "deal 3 from deck to p.hand",
    "roll": "roll d from 1..6",
    "shuffle": "shuffle deck",
    "show": "show c to p",
    "trigger": "trigger played on c for p",
}
_LATER_WORDS = frozenset(("return", "instead", "lay"))
"""They can start a statement, but released rule files may use them as names."""
_FOREIGN = {"elif": "else if", "elseif": "else if", "is": "==", "null": "none", "foreach": "for", "var": "let"}
_CONNECTIVES = (
    ")",
    "]",
    ":",
    "then",
    "from",
    "to",
    "in",
    "else",
    "chooses",
    "secretly",
    "once",
    "game",
    "on",
    "=",
    "of",
    "for",
)


@cache
def _parser() -> tuple[Lark, dict[str, str]]:
    parser = tables.parser()
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


def keywords() -> list[str]:
    return sorted(text for text in _parser()[1] if text.isidentifier())


def parse_line(effect: Scalar, words: list[Word], start: str) -> Syntax:
    """Raises RulesError at the first word that does not fit."""
    result = _parse(words, start)
    if isinstance(result, int):
        raise _mistake(effect, words, result, start)
    return _convert(result, effect, 0)


def _parse(words: list[Word], start: str) -> Tree[Token] | Token | int:
    """The tree, or else the number of words that fit."""
    terminals = _parser()[1]
    if any(word.text in _LATER_WORDS for word in words):
        as_released = _parse_with(words, start, {text: terminals[text] for text in terminals.keys() - _LATER_WORDS})
        if not (isinstance(as_released, int) or _does_nothing(as_released)):
            return as_released
    return _parse_with(words, start, terminals)


def _does_nothing(tree: Tree[Token] | Token) -> bool:
    """Whether it has a statement that is only a name or a value, which no rule file could have."""
    performed = (node.children[0] for node in tree.find_data("perform")) if isinstance(tree, Tree) else ()
    return any(not isinstance(subject, Tree) or subject.data != "call" for subject in performed)


def _parse_with(words: list[Word], start: str, terminals: dict[str, str]) -> Tree[Token] | Token | int:
    parser = _parser()[0]
    state: Any = parser.parse_interactive(start=start).parser_state
    index = 0
    try:
        for index, word in enumerate(words):
            terminal = _terminal(words, index, start, state.parse_conf.states[state.position], terminals)
            state.feed_token(Token(terminal, word.text, word.start, end_pos=word.end))
        index = len(words)
        tree: Tree[Token] | Token = state.feed_token(Token("$END", ""), is_end=True)
    except UnexpectedToken:
        return index
    return tree


def _terminal(words: list[Word], index: int, start: str, expected: Any, terminals: dict[str, str]) -> str:
    word = words[index]
    keyword = terminals.get(word.text)
    if keyword is None:
        return "NUMBER" if word.text[0].isdigit() else "NAME"
    if not word.text.isidentifier():
        return keyword
    before = words[index - 1].text if index else ""
    if "NAME" in expected and (before in (".", "run", "as", "trigger") or start == "option" and index == 0):
        return "NAME"
    if word.text in RESERVED:
        return keyword
    return keyword if keyword in expected and not ("NAME" in expected and _used_as_name(words, index)) else "NAME"


def _used_as_name(words: list[Word], index: int) -> bool:
    word = words[index]
    after = words[index + 1] if index + 1 < len(words) else Word("", -1, -1)
    if word.text in ("all", "top"):
        return after.text not in (("from", "to") if word.text == "all" else ("of",))
    if word.text == "secret":
        return after.text == "in"
    touching = after.text in ("(", "[") and after.start == word.end and word.text not in ("while", "repeat", "return")
    return touching or after.text in ("=", "+=", "-=", ".", "chooses")


def _convert(tree: Tree[Token] | Token, effect: Scalar, depth: int) -> Syntax:
    if isinstance(tree, Token):
        return Syntax(tree.type, effect.part(tree.start_pos or 0, tree.end_pos or 0), text=str(tree))
    span = effect.part(tree.meta.start_pos, tree.meta.end_pos)
    if depth > limits.EXPRESSION_DEPTH.value:
        raise too_big(limits.EXPRESSION_DEPTH, span, "this expression", "Name its parts, with `let` or functions.")
    parts = [ABSENT if child is None else _convert(child, effect, depth + 1) for child in tree.children]
    return Syntax(str(tree.data), span, parts)


def fits(words: list[Word], start: str, whole: bool) -> bool:
    result = _parse(words, start)
    return not isinstance(result, int) or not whole and result == len(words)


def _mistake(effect: Scalar, words: list[Word], index: int, start: str) -> RulesError:
    """Says what is wrong by trying the likely repairs."""
    at_end = index == len(words)
    word = words[min(index, len(words) - 1)]
    span = effect.part(word.start, word.end)

    def mended(position: int, text: str) -> bool:
        other = Word(text, words[position].start, words[position].end)
        return fits([*words[:position], other, *words[position + 1 :]], start, whole=True)

    for position in [*range(min(index, len(words) - 1), max(-1, index - 4), -1), 0]:
        text = words[position].text
        if text.isidentifier() and text not in keywords():
            near = [keyword for keyword in keywords() if closest(text, [keyword])]
            guess = _FOREIGN.get(text) or closest(text, [keyword for keyword in near if mended(position, keyword)])
            if guess:
                where = effect.part(words[position].start, words[position].end)
                return refuse("syntax", where, f"`{text}` is not a word of the language", f"Did you mean `{guess}`?")
    if not at_end and word.text == "=" and fits([*words[:index], word._replace(text="==")], start, False):
        return refuse("syntax", span, "`=` changes a value, and a comparison is needed here", "Write `==`.")
    if not at_end and word.text == "==" and mended(index, "="):
        return refuse("syntax", span, "`==` compares, and changes nothing", "To set the value, write `=`.")
    if not at_end and word.text in RESERVED and mended(index, "x"):
        hint = f"If a value is missing before it, write that. For a name, use another, such as `{word.text}_one`."
        return refuse("reserved-word", span, f"`{word.text}` is a word of the language and cannot be a name here", hint)
    if not at_end and word.text in ("<", "<=", ">", ">=", "==") and index > 1 and words[index - 2].text[0] in "<>=":
        return refuse("syntax", span, "comparisons cannot be chained", "Write `a < b and b < c`.")
    following = [text for text in (*_CONNECTIVES, "x") if fits([*words[:index], Word(text, 0, 0)], start, False)]
    wanted = (
        ["a value"] if following[-1:] == ["x"] and index else [f"`{text}`" for text in following if text != "in"][:2]
    )
    wanted = wanted or [f"`{text}`" for text in following]
    form = "name(c in p.hand where condition) if condition: statement" if start == "option" else None
    form = next((_FORMS[w.text] for w in reversed(words[: index + 1]) if w.text in _FORMS and w.text != "for"), form)
    form = _FORMS["for"] if words[0].text == "for" and ":" not in [w.text for w in words[:index]] else form
    hint = f"Write {listed(wanted, 'or')} {'at the end' if at_end else 'before it'}." if wanted and index else ""
    hint += f" The form is `{form}`." if form and start != "expression" else ""
    if effect.style in ("", ">") and "\n" in effect.span.within.text[effect.span.start : effect.span.end].strip():
        hint += " YAML has joined these lines into one: to keep them apart, write `|` after the key."
    if at_end and effect.span.within.text[effect.span.end :][:40].lstrip(" ").startswith("#") and not effect.style:
        hint += " YAML drops everything from ` #` on."
    message = f"the line ends too early, after `{word.text}`" if at_end else f"`{word.text}` cannot stand here"
    return refuse("syntax", span, message, hint.strip() or "Delete it, or start a new line before it.")
