"""Parses one line with Lark's LALR(1) parser. Most keywords are contextual, so designers can use them as names."""

from functools import cache
from typing import Any

import lark
from lark import Lark, Tree
from lark.exceptions import UnexpectedToken

from ..._base import limits
from ..._base.diagnostics import RulesError, refuse, too_big
from ..._base.wording import closest, listed
from ..read.nodes import Scalar
from . import tables
from .lexer import Token
from .syntax import ABSENT, Syntax
from .words import RESERVED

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
    "need": "need condition",
    "try": "try: statement",
    "may": "p may: statement",
    "per": "once per turn: statement`, or `up to 3 times per turn: statement",
    "until": "until end of turn: statement",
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
_LATER_WORDS = frozenset(("return", "instead", "lay", "need", "try", "may", "up", "until"))
"""They can start a statement, but released rule files may use them as names."""
_NEVER_BEFORE_A_BRACKET = ("at", "once", "try", "up", "until")
_FROM_OTHER_LANGUAGES = {
    "elif": "else if",
    "elseif": "else if",
    "is": "==",
    "null": "none",
    "foreach": "for",
    "var": "let",
}
_CONNECTIVES = ") ] : then from to in else chooses secretly once game on = of for per times"


@cache
def _parser() -> tuple[Lark, dict[str, str]]:
    parser = tables.parser()
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


def keywords() -> list[str]:
    return sorted(text for text in _parser()[1] if text.isidentifier())


def parse_line(effect: Scalar, tokens: list[Token], start: str) -> Syntax:
    """Raises RulesError at the first token that does not fit."""
    result = _parse(tokens, start)
    if isinstance(result, int):
        raise _syntax_error(effect, tokens, result, start)
    return _convert(result, effect, 0)


def _parse(tokens: list[Token], start: str) -> Tree[lark.Token] | lark.Token | int:
    """The tree, or else the number of tokens that fit."""
    terminals = _parser()[1]
    if any(token.text in _LATER_WORDS for token in tokens):
        as_released = _parse_with(tokens, start, {text: terminals[text] for text in terminals.keys() - _LATER_WORDS})
        if not (isinstance(as_released, int) or _does_nothing(as_released)):
            return as_released
    return _parse_with(tokens, start, terminals)


def _does_nothing(tree: Tree[lark.Token] | lark.Token) -> bool:
    """Whether it has a statement that is only a name or a value, which no rule file could have."""
    performed = (node.children[0] for node in tree.find_data("perform")) if isinstance(tree, Tree) else ()
    return any(not isinstance(subject, Tree) or subject.data != "call" for subject in performed)


def _parse_with(tokens: list[Token], start: str, terminals: dict[str, str]) -> Tree[lark.Token] | lark.Token | int:
    parser = _parser()[0]
    state: Any = parser.parse_interactive(start=start).parser_state
    index = 0
    try:
        for index, token in enumerate(tokens):
            terminal = _terminal(tokens, index, start, state.parse_conf.states[state.position], terminals)
            state.feed_token(lark.Token(terminal, token.text, token.start, end_pos=token.end))
        index = len(tokens)
        tree: Tree[lark.Token] | lark.Token = state.feed_token(lark.Token("$END", ""), is_end=True)
    except UnexpectedToken:
        return index
    return tree


def _terminal(tokens: list[Token], index: int, start: str, expected: Any, terminals: dict[str, str]) -> str:
    token = tokens[index]
    keyword = terminals.get(token.text)
    if keyword is None:
        return "NUMBER" if token.text[0].isdigit() else "NAME"
    if not token.text.isidentifier():
        return keyword
    before = tokens[index - 1].text if index else ""
    if "NAME" in expected and (before in (".", "run", "as", "trigger") or start == "option" and index == 0):
        return "NAME"
    if token.text in RESERVED:
        return keyword
    return keyword if keyword in expected and not ("NAME" in expected and _used_as_name(tokens, index)) else "NAME"


def _used_as_name(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    after = tokens[index + 1] if index + 1 < len(tokens) else Token("", -1, -1)
    if token.text in ("all", "top"):
        return after.text not in (("from", "to") if token.text == "all" else ("of",))
    if token.text == "secret":
        return after.text == "in"
    if token.text in _NEVER_BEFORE_A_BRACKET and after.text in ("(", "["):
        return True
    touching = after.text in ("(", "[") and after.start == token.end and token.text not in ("while", "repeat", "return")
    return touching or after.text in ("=", "+=", "-=", ".", "chooses")


def _convert(tree: Tree[lark.Token] | lark.Token, effect: Scalar, depth: int) -> Syntax:
    if isinstance(tree, lark.Token):
        return Syntax(tree.type, effect.part(tree.start_pos or 0, tree.end_pos or 0), text=str(tree))
    span = effect.part(tree.meta.start_pos, tree.meta.end_pos)
    if depth > limits.EXPRESSION_DEPTH.value:
        raise too_big(limits.EXPRESSION_DEPTH, span, "this expression", "Name its parts, with `let` or functions.")
    parts = [ABSENT if child is None else _convert(child, effect, depth + 1) for child in tree.children]
    return Syntax(str(tree.data), span, parts)


def fits(tokens: list[Token], start: str, whole: bool) -> bool:
    result = _parse(tokens, start)
    return not isinstance(result, int) or not whole and result == len(tokens)


def _syntax_error(effect: Scalar, tokens: list[Token], index: int, start: str) -> RulesError:
    """Says what is wrong by trying the likely repairs."""
    at_end = index == len(tokens)
    token = tokens[min(index, len(tokens) - 1)]
    span = effect.part(token.start, token.end)

    def parses_with(position: int, text: str) -> bool:
        other = Token(text, tokens[position].start, tokens[position].end)
        return fits([*tokens[:position], other, *tokens[position + 1 :]], start, whole=True)

    for position in [*range(min(index, len(tokens) - 1), max(-1, index - 4), -1), 0]:
        text = tokens[position].text
        if text.isidentifier() and text not in keywords():
            near = [keyword for keyword in keywords() if closest(text, [keyword])]
            guess = _FROM_OTHER_LANGUAGES.get(text) or closest(
                text, [keyword for keyword in near if parses_with(position, keyword)]
            )
            if guess:
                where = effect.part(tokens[position].start, tokens[position].end)
                return refuse("syntax", where, f"`{text}` is not a word of the language", f"Did you mean `{guess}`?")
    if not at_end and token.text == "=" and fits([*tokens[:index], token._replace(text="==")], start, False):
        return refuse("syntax", span, "`=` changes a value, and a comparison is needed here", "Write `==`.")
    if not at_end and token.text == "==" and parses_with(index, "="):
        return refuse("syntax", span, "`==` compares, and changes nothing", "To set the value, write `=`.")
    if not at_end and token.text in RESERVED and parses_with(index, "x"):
        hint = f"If a value is missing before it, write that. For a name, use another, such as `{token.text}_one`."
        return refuse(
            "reserved-word", span, f"`{token.text}` is a word of the language and cannot be a name here", hint
        )
    if not at_end and token.text in ("<", "<=", ">", ">=", "==") and index > 1 and tokens[index - 2].text[0] in "<>=":
        return refuse("syntax", span, "comparisons cannot be chained", "Write `a < b and b < c`.")
    following = [
        text for text in (*_CONNECTIVES.split(), "x") if fits([*tokens[:index], Token(text, 0, 0)], start, False)
    ]
    if "x" in following and index:
        wanted = ["a value"]
    else:
        likeliest = [text for text in following if text != "in"][:2] or following
        wanted = [f"`{text}`" for text in likeliest]
    hint = f"Write {listed(wanted, 'or')} {'at the end' if at_end else 'before it'}." if wanted and index else ""
    if start != "expression" and (form := _form_of([token.text for token in tokens], index, start)):
        hint += f" The form is `{form}`."
    if effect.style in ("", ">") and "\n" in effect.span.within.text[effect.span.start : effect.span.end].strip():
        hint += " YAML has joined these lines into one: to keep them apart, write `|` after the key."
    if at_end and effect.span.within.text[effect.span.end :][:40].lstrip(" ").startswith("#") and not effect.style:
        hint += " YAML drops everything from ` #` on."
    message = f"the line ends too early, after `{token.text}`" if at_end else f"`{token.text}` cannot stand here"
    return refuse("syntax", span, message, hint.strip() or "Delete it, or start a new line before it.")


def _form_of(texts: list[str], index: int, start: str) -> str | None:
    """An example of the statement in which the error at `index` lies."""
    if texts[0] == "for" and ":" not in texts[:index]:
        return _FORMS["for"]
    if texts[0] == "at" and ":" not in texts[:index]:
        return "at end of turn: statement`, or `at start of turn if condition: statement"
    for text in reversed(texts[: index + 1]):
        if text in _FORMS and text != "for":  # any other `for` is part of an expression
            return _FORMS[text]
    return "name(c in p.hand where condition) if condition: statement" if start == "option" else None
