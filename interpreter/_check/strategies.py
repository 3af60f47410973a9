"""Strategies, and the rule that a strategy reads only what its seat sees."""

from .._read.nodes import Scalar, as_mapping
from .expressions import Expressions
from .model import Strategy
from .names import Names, Scope
from .powers import move_arguments
from .terms import Term, read
from .types import INT, NO_ITEM

BUILT_IN_BOTS = ("random", "greedy", "mcts", "human")


def check_strategies(names: Names) -> None:
    rules, report = names.rules, names.report
    moves = list(dict.fromkeys(option.name for option in rules.options))
    for key, node in rules.document.mapping("strategies"):
        if key.text in BUILT_IN_BOTS:
            report.error("duplicate", key.span, f"`{key.text}` is the name of a built-in bot", "Use another name.")
        names.is_name(key, "strategy", variable=False)
        details = as_mapping(node)
        strategy = Strategy(key.text, key.span, details.text("doc"))
        own = set()
        for move, text in details:
            name = move.text.partition("(")[0].strip()
            if move.text in ("doc", "like"):
                continue
            if name not in moves and move.span in report.inherited:
                details.pop(move.text)  # a strategy goes on working in a variant that takes a move away
            elif name not in moves:
                report.unknown(
                    "unknown-name", move.part(0, len(name)), name, f"no move is called `{name}`", [*moves, "like"]
                )
            elif (params := move_arguments(names, move, gathered=False)) is not None:
                assert isinstance(text, Scalar)
                scope = Scope()
                me = names.bind(scope, "me", rules.player.type, move.span)
                scope.names |= {param.name: read(param) for param in params}
                term = Expressions(names).text(text, scope, INT)
                _Secrecy(names, move).visit(term, frozenset([me]))
                strategy.values[name, len(params)] = ([me, *params], term)
                own.add(name)
        if like := details.scalar("like"):
            if like.text in rules.strategies:
                inherited = rules.strategies[like.text].values
                strategy.values |= {form: value for form, value in inherited.items() if form[0] not in own}
            else:
                message = f"no strategy above this one is called `{like.text}`"
                report.unknown("unknown-name", like.span, like.text, message, rules.strategies)
        rules.strategies[key.text] = strategy


class _Secrecy:
    def __init__(self, names: Names, move: Scalar) -> None:
        self.report = names.report
        self.move = move
        self.seen: set[tuple[int, frozenset[object]]] = set()

    def visit(self, term: Term, own_names: frozenset[object]) -> None:
        """`own_names` holds the locals that stand for the strategy's own seat."""
        if not term.dynamic or (id(term), own_names) in self.seen:
            return
        self.seen.add((id(term), own_names))
        if size_of := _only_size_of(term):
            for holder in size_of.args:
                self.visit(holder, own_names)
            return
        secrecy = term.data.secrecy if term.op == "state" else "everyone"
        if secrecy != "everyone" and not (secrecy == "owner" and _is_own(term.args[0], own_names)):
            hint = "A strategy may read its own hidden things, through `me`, and the `count` of the others."
            message = f"a strategy reads `{term.span.text}`, which its seat may not see"
            self.report.error("peeking", term.span, message, hint, [(self.move.span, "for this move")])
        for arg in term.args:
            self.visit(arg, own_names)
        if term.op in ("call", "modified"):
            params = zip(term.data.params, term.args, strict=True) if term.op == "call" else ()
            inner = frozenset[object](param for param, arg in params if _is_own(arg, own_names))
            if term.op == "call":
                self.visit(term.data.body, inner)
            for modifier in term.data.modifiers:
                own = _is_own(term.args[0], own_names)
                self.visit(modifier.term, inner | {modifier.owner} if own else inner)
                if held_by := modifier.holding.kind.held_by:
                    holders = held_by[1]
                    self.visit(holders, frozenset([holders.data] if own and holders.is_filter else ()))


def _is_own(term: Term, own_names: frozenset[object]) -> bool:
    return term.op == "local" and term.data in own_names


def _only_size_of(term: Term) -> Term | None:
    """The state of which the term reads only what everyone sees: its size, or whether it is `none`."""
    if term.op in ("count", "any") and term.args[0].op == "state":
        return term.args[0] if term.op == "count" or term.args[0].type.element.shape != "bool" else None
    if term.op in ("eq", "ne") and term.args[0].op == "state" and term.args[0].type.optional:
        return term.args[0] if term.args[1].op == "const" and term.args[1].data == NO_ITEM else None
    return None
