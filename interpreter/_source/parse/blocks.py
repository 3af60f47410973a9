"""Joins parsed lines into blocks by their indentation. A broken line does not stop the lines after it."""

from itertools import takewhile

from ..._base import limits
from ..._base.diagnostics import Report, RulesError, too_big
from ..read.nodes import Scalar
from .lexer import Line, split_lines
from .lines import fits, parse_line
from .syntax import ABSENT, Syntax

_WITH_BODY = (
    *("if", "for", "repeat", "while", "loop", "else", "instead", "instead_once", "at_once"),
    *("try", "may", "limit", "wait", "until"),
)
_STATEMENT_WORDS = ("return", "add", "remove", "move", "draw", "deal", "roll", "shuffle", "show", "trigger", "lay")
_STATEMENT_SIGNS = frozenset((":", "=", "+=", "-=", "then"))
_WITH_OPTIONS = ("chooses", "chooses_secretly")


class Parser:
    """Parses the effects of one game.

    In the result, a body is a "block". An "if" is (condition, block, block); a choice ends in (block of options,
    block for `else` or ABSENT); an "option" is (name, arguments, `if`, `ensuring`, block).
    """

    def __init__(self, report: Report) -> None:
        self.report = report
        self.token_count = 0

    def statements(self, effect: Scalar) -> Syntax:
        return self._block(effect, self._nested(effect, self._lines(effect)), "line")

    def options(self, effect: Scalar) -> Syntax:
        return self._block(effect, self._nested(effect, self._lines(effect)), "option")

    def expression(self, effect: Scalar) -> Syntax:
        """A "block" of `let` lines, if any, and then the expression, which may run over several lines.

        With other statements among them it is a "doing": a block, and the expression or ABSENT.
        """
        lines = self._lines(effect)
        lets = list(takewhile(lambda line: [token.text for token in line.tokens[:1]] == ["let"], lines[:-1]))
        whole = _joined(lines[len(lets) :])
        # A last `a = b` is a comparison with a typo in it.
        statements = [line for line in lines[len(lets) : -1] if _is_a_statement(line)]
        has_return = any(token.text == "return" for token in whole.tokens)
        if (statements or has_return and any(map(_is_a_statement, lines))) and not fits(
            whole.tokens, "expression", True
        ):
            return self._statements_and_value(effect, lines)
        if not lines:
            self.report.error("syntax", effect.span, "a value is missing here", "Write a number or an expression.")
        parts = [self._line(effect, line, "line") for line in lets]
        return Syntax("block", effect.span, [*parts, self._line(effect, whole, "expression")])

    def _statements_and_value(self, effect: Scalar, lines: list[Line]) -> Syntax:
        last = max(at for at, line in enumerate(lines) if _is_a_statement(line))
        end = next((at for at in range(last + 1, len(lines)) if lines[at].indent <= lines[0].indent), len(lines))
        block = self._block(effect, self._nested(effect, lines[:end]), "line")
        value = self._line(effect, _joined(lines[end:]), "expression") if lines[end:] else ABSENT
        return Syntax("doing", effect.span, [block, value])

    def _lines(self, effect: Scalar) -> list[Line]:
        lines = [] if effect.is_empty else split_lines(effect, self.report)
        self.token_count += sum(len(line.tokens) for line in lines)
        if self.token_count > limits.WORDS.value:
            raise too_big(limits.WORDS, effect.span, "the text of the rules", "Use procedures for what repeats.")
        return lines

    def _nested(self, effect: Scalar, lines: list[Line]) -> list[Line]:
        stack = [Line(-1)]
        for line in lines:
            if not line.tokens:
                continue
            while stack[-1].indent >= line.indent:
                stack.pop()
            siblings = stack[-1].below
            if siblings and siblings[0].indent != line.indent and not (line.broken or siblings[0].broken):
                self._misplaced(effect, line, "this line is not lined up with any line above it")
            siblings.append(line)
            stack.append(line)
            if len(stack) > limits.NESTING.value + 1:
                span = effect.part(*line.tokens[0][1:])
                raise too_big(limits.NESTING, span, "the nesting here", "Move the inner part into a procedure.")
        return stack[0].below

    def _misplaced(self, effect: Scalar, line: Line, message: str) -> None:
        hint = "Lines of one block start in the same column, and a deeper block follows a line that ends in `:`."
        self.report.error("indentation", effect.part(*line.tokens[0][1:]), message, hint)

    def _line(self, effect: Scalar, line: Line, start: str) -> Syntax:
        if line.tokens and not line.broken:
            try:
                return parse_line(effect, line.tokens, start)
            except RulesError as error:
                found = error.diagnostics[0]
                if self.report.error_count >= limits.MESSAGES.value or found.code == "limit":
                    raise
                self.report.add(found)
        self.report.excused.update(token.text for token in line.tokens)
        return Syntax("broken", effect.span)

    def _block(self, effect: Scalar, lines: list[Line], start: str) -> Syntax:
        nodes: list[Syntax] = []
        for line in lines:
            is_else = line.tokens[0].text == "else"
            node = self._line(effect, line, "line" if is_else else start)
            if node.rule == "broken":
                has_options = any(token.text == "chooses" for token in line.tokens)
                if has_options or start == "option":
                    self.report.excused.update(token.text for inner in line.below for token in inner.tokens[:1])
                nodes.append(node)
                continue
            node = self._complete(effect, node, line)
            for extra in line.below[:1]:
                self._misplaced(effect, extra, "this line is indented, but the line above does not end in `:`")
                self.report.excused.update(token.text for inner in line.below for token in inner.tokens)
            if not is_else or start == "option":
                nodes.append(node)
            elif not (nodes and (nodes[-1].rule == "broken" or _attach_else(nodes[-1], node.children[0]))):
                span = effect.part(*line.tokens[0][1:])
                self.report.error("syntax", span, "this `else` follows no `if`", "Line it up with its `if`.")
        return Syntax("block", effect.span, nodes)

    def _complete(self, effect: Scalar, node: Syntax, line: Line) -> Syntax:
        """Gives the node its body: the rest of its line, or else the deeper lines, which are used up."""
        children = node.children
        if node.rule == "if_then":
            branches = [self._inline(effect, branch, line) for branch in children[1:]]
            return Syntax("if", node.span, [children[0], *branches])
        if node.rule == "option":
            children[-1] = self._body(effect, children[-1], line) if children[-1] else Syntax("block", node.span)
        elif node.rule in _WITH_BODY:
            children[-1] = self._body(effect, node, line)
            if node.rule == "if":
                children.append(ABSENT)
        elif node.rule in _WITH_OPTIONS:
            options = self._below(effect, node, line, "option")
            has_else = bool(options.children) and options.children[-1].rule == "else"
            children += [options, options.children.pop().children[0] if has_else else ABSENT]
        return node

    def _inline(self, effect: Scalar, node: Syntax, line: Line) -> Syntax:
        return Syntax("block", node.span, [self._complete(effect, node, line)]) if node else ABSENT

    def _body(self, effect: Scalar, node: Syntax, line: Line) -> Syntax:
        return self._inline(effect, node.children[-1], line) or self._below(effect, node, line, "line")

    def _below(self, effect: Scalar, node: Syntax, line: Line, start: str) -> Syntax:
        below = line.below
        line.below = []
        if not below:
            what = "its options" if start == "option" else "what happens"
            span = effect.part(*line.tokens[-1][1:])
            self.report.error("indentation", span, "nothing follows this `:`", f"Write {what} below it, indented.")
        return self._block(effect, below, start)


def _joined(lines: list[Line]) -> Line:
    return Line(0, [token for line in lines for token in line.tokens], any(line.broken for line in lines))


def _is_a_statement(line: Line) -> bool:
    texts = [token.text for token in line.tokens]
    return len(texts) > 1 and texts[0] in _STATEMENT_WORDS or not _STATEMENT_SIGNS.isdisjoint(texts)


def _attach_else(node: Syntax, block: Syntax) -> bool:
    while node.rule == "if" and len(node.children[-1].children) == 1 and _is_else_if(node.children[-1]):
        node = node.children[-1].children[0]
    if node.rule not in ("if", *_WITH_OPTIONS) or node.children[-1]:
        return False
    node.children[-1] = block
    return True


def _is_else_if(block: Syntax) -> bool:
    """Whether the block is an `if` on the same line as its `else`."""
    return block.children[0].rule == "if" and block.span == block.children[0].span
