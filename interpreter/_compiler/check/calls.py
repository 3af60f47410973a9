"""Checks the call graph: finds recursion, and refuses it where it is not allowed, as in speculative code."""

from collections.abc import Callable, Iterable
from functools import cache, partial

from ..._base import limits
from ..._base.diagnostics import Report, too_big
from ..._base.source import Span
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint
from ..._model.reach import CallEdge, Event, Node, call_edges, reachable_terms, reached, terms_of_modifiers
from ..._model.rules import Rules
from ..._model.statements import Option, Routine

_Edges = Callable[[Node], list[CallEdge]]
_DEEPEST_SEARCH = 5_000


def check_recursion(rules: Rules, starts: list[Routine], report: Report) -> None:
    """Marks the procedures and effects that are recursive."""
    edges_of = cache(partial(call_edges, rules))
    heights: dict[Node, int] = {}

    def between_options(node: Node) -> list[CallEdge]:
        return [edge for edge in edges_of(node) if isinstance(edge[1], Option)]

    for component in _strong_components(starts, edges_of):
        below = [(heights[other], span) for node in component for span, other in edges_of(node) if other in heights]
        height, span = max(below, key=lambda pair: pair[0], default=(0, starts[0].span))
        if len(component) > 1 or not isinstance(component[0], Event):  # an event is no call
            height += 1
        heights |= dict.fromkeys(component, height)
        if height > limits.CALL_DEPTH.value:
            raise too_big(limits.CALL_DEPTH, span, "this chain of calls", "Join some of them.")
        if not _is_a_cycle(component, edges_of):
            continue
        routines = [node for node in component if isinstance(node, Routine)]
        for routine in routines:
            routine.is_recursive = rules.has_recursion = True
        for phase in [routine for routine in routines if routine.role in ("phase", "step")][-1:]:
            hint = "A phase may not start itself. Use `loop` or `while`, or make it a procedure."
            _refuse_cycle(phase, edges_of, hint, report)
        for options in _strong_components([node for node in component if isinstance(node, Option)], between_options):
            if _is_a_cycle(options, between_options):
                _refuse_cycle(options[-1], between_options, "Put the choice in a procedure, and call that.", report)


def _strong_components(starts: Iterable[Node], edges_of: _Edges) -> list[list[Node]]:
    """The strongly connected components, by Tarjan's algorithm. Each comes after those that it reaches."""
    components: list[list[Node]] = []
    stack: list[Node] = []
    positions: dict[Node, int | None] = {}

    def visit(node: Node, depth: int) -> int:
        earliest = own = positions[node] = len(stack)
        stack.append(node)
        for span, other in edges_of(node):
            if depth > _DEEPEST_SEARCH:
                raise too_big(limits.CALL_DEPTH, span, "this chain of calls", "Join some of them.")
            found = positions[other] if other in positions else visit(other, depth + 1)
            earliest = earliest if found is None else min(earliest, found)
        if earliest == own:
            components.append(stack[own:][::-1])
            positions.update(dict.fromkeys(stack[own:]))
            del stack[own:]
        return earliest

    for start in starts:
        if start not in positions:
            visit(start, 0)
    return components


def _is_a_cycle(component: list[Node], edges_of: _Edges) -> bool:
    return len(component) > 1 or any(other is component[0] for _, other in edges_of(component[0]))


def _refuse_cycle(start: Node, edges_of: _Edges, hint: str, report: Report) -> None:
    paths = [[start]]
    seen = {start}
    for path in paths:
        for span, other in edges_of(path[-1]):
            if other is start:
                names = " → ".join(node.name for node in [*path, start] if not isinstance(node, Event))
                report.error("recursion", span, f"`{start.name}` can set itself off again: {names}", hint)
                return
            if other not in seen:
                seen.add(other)
                paths.append([*path, other])


def check_speculation(rules: Rules, speculations: list[t.Would], report: Report) -> None:
    """The statements that `ensuring` and `would` run speculatively may not draw, ask or recurse."""
    for speculation in speculations:
        rules.has_speculation = True
        block = list(speculation.block)
        nodes = reached(rules, block)
        for statement in s.statements_in([*block, *(one for node in nodes for one in node.body)]):
            if (effects := footprint(statement)).yields:
                verb = "draws" if effects.draws else "asks"
                hint = "Do that after the move, or say what must hold with `if`."
                _refuse_speculation(speculation, f"what is tried out here {verb}", statement.span, hint, report)
                break
        for routine in [node for node in nodes if isinstance(node, Routine) and node.is_recursive][:1]:
            message = f"what is tried out here starts `{routine.name}`, which can set itself off again"
            _refuse_speculation(speculation, message, routine.span, "Use a loop in its place.", report)
        if _needs_itself(rules, speculation):
            message = "to try this out, it would have to be tried out"
            report.error(
                "recursion", speculation.span, message, "What it starts may not use this, even through others."
            )


def _refuse_speculation(speculation: t.Would, message: str, culprit: Span, hint: str, report: Report) -> None:
    report.error("cannot-be-tried", speculation.span, message, hint, [(culprit, "here")])


def _needs_itself(rules: Rules, speculation: t.Would) -> bool:
    pending = [*speculation.children, *reachable_terms(rules, list(speculation.block))]
    seen: set[t.Term] = set()
    while pending:
        if (term := pending.pop()) is speculation:
            return True
        if term in seen or not term.dynamic:
            continue
        seen.add(term)
        modifiers = term.modifiers if isinstance(term, t.ModifiedParam) else []
        pending += term.children
        if isinstance(term, t.Call):
            modifiers = term.function.modifiers
            pending.append(term.function.body)
        elif isinstance(term, t.Would):
            pending += reachable_terms(rules, list(term.block))
        pending += terms_of_modifiers(rules, modifiers)
    return False
