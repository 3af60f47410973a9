"""Checks that need the whole game: recursion, and what nothing uses."""

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._base.source import Span
from ..._model import terms as t
from ..._model.rules import Rules
from ..._model.statements import Block, Choice, Option, Routine, Run, Trigger, statements_in
from .names import Names

_Link = tuple[Span, Routine | Option]


def check_recursion(names: Names, starts: list[Routine]) -> None:
    heights: dict[Routine | Option, int] = {}
    chain: list[Routine | Option] = []

    def visit(node: Routine | Option, span: Span) -> int:
        if node in chain:
            path = " → ".join(link.name for link in [*chain[chain.index(node) :], node])
            hint = "Nothing may start itself, even through others. To repeat, use `loop` or `while`."
            names.report.error("recursion", span, f"`{node.name}` can set itself off again: {path}", hint)
            return 0
        if node not in heights and len(chain) <= limits.CALL_DEPTH.value:
            chain.append(node)
            heights[node] = 1 + max((visit(other, where) for where, other in _links(names.rules, node)), default=0)
            chain.pop()
        if len(chain) + heights.get(node, 1) > limits.CALL_DEPTH.value:
            raise too_big(limits.CALL_DEPTH, span, "this chain of calls", "Join some of them.")
        return heights[node]

    for routine in starts:
        visit(routine, routine.span)


def _hooks(node: Routine | Option) -> list[_Link]:
    return [(effect.routine.span, effect.routine) for effect in (*node.before, *node.after)]


def _links(rules: Rules, node: Routine | Option) -> list[_Link]:
    return _hooks(node) + _started_by(rules, node.body)


def _started_by(rules: Rules, block: Block) -> list[_Link]:
    links: list[_Link] = []
    for statement in statements_in(block):
        if isinstance(statement, Run):
            links.append((statement.span, statement.routine))
        elif isinstance(statement, Trigger):
            item = statement.item
            for effect in rules.events.get((item.type.kind, statement.event), []):
                if not isinstance(item, t.Const) or item.value == effect.holding.item:
                    links.append((statement.span, effect.routine))
        elif isinstance(statement, Choice):
            links += [link for option in statement.options for link in _hooks(option)]
            links += [(statement.span, option) for option in rules.added_options.get(statement.name, [])]
    return links


def warn_of_unused(names: Names, item_kinds: list[object]) -> None:
    rules, used = names.rules, names.used

    def warn(span: Span, noun: str, name: str) -> None:
        hint = "Use it or delete it. To keep it as it is, end its line with `# charon: ignore unused`."
        names.report.warning("unused", span, f"nothing uses the {noun} `{name}`", hint)

    for param in rules.params.values():
        if param not in used:
            warn(param.span, "parameter", param.name)
        elif (modifiers := rules.modifiers.get(param)) and (param, "of a player") not in used:
            message = f"this changes nothing: the rules never read `{param.name}` for a player"
            names.report.warning("unused", modifiers[0].term.span, message, f"In the rules, write `p.{param.name}`.")
    for function in rules.functions.values():
        if function not in used:
            warn(function.span, "function", function.name)
    for routine in rules.routines.values():
        if routine.role != "step" and not any(
            r in used for n, r in rules.routines.items() if n.split(".")[0] == routine.name
        ):
            warn(routine.span, routine.role, routine.name)
    for kind in rules.kinds.values():
        if kind in item_kinds and kind not in used and not kind.topology:
            unused = [item for index, item in enumerate(kind.items) if (kind, index) not in used]
            if len(unused) == len(kind.items):
                warn(kind.span, "kind", kind.name)
            else:
                for item in unused[: limits.MESSAGES.value]:
                    warn(item.span, kind.name, item.name)
