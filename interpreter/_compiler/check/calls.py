"""Which routines can set themselves off again, and what may not."""

from collections.abc import Callable, Iterable
from functools import cache, partial

from ..._base import limits
from ..._base.diagnostics import Report, too_big
from ..._base.source import Span
from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import Event, Link, Node, links, reached, terms_reached
from ..._model.rules import Rules
from ..._model.statements import Option, Routine

_Links = Callable[[Node], list[Link]]
_DEEPEST_SEARCH = 5_000


def check_recursion(rules: Rules, starts: list[Routine], report: Report) -> None:
    """Marks the procedures and effects that are recursive."""
    links_of = cache(partial(links, rules))
    heights: dict[Node, int] = {}

    def between_options(node: Node) -> list[Link]:
        return [link for link in links_of(node) if isinstance(link[1], Option)]

    for group in _groups(starts, links_of):
        below = [(heights[other], span) for node in group for span, other in links_of(node) if other in heights]
        height, span = max(below, key=lambda pair: pair[0], default=(0, starts[0].span))
        heights |= dict.fromkeys(group, height := height + (len(group) > 1 or not isinstance(group[0], Event)))
        if height > limits.CALL_DEPTH.value:
            raise too_big(limits.CALL_DEPTH, span, "this chain of calls", "Join some of them.")
        if not _is_a_circle(group, links_of):
            continue
        routines = [node for node in group if isinstance(node, Routine)]
        for routine in routines:
            routine.is_recursive = rules.has_chains = True
        for phase in [routine for routine in routines if routine.role in ("phase", "step")][-1:]:
            hint = "A phase may not start itself. Use `loop` or `while`, or make it a procedure."
            _refuse_circle(phase, links_of, hint, report)
        for options in _groups([node for node in group if isinstance(node, Option)], between_options):
            if _is_a_circle(options, between_options):
                _refuse_circle(options[-1], between_options, "Put the choice in a procedure, and call that.", report)


def _groups(starts: Iterable[Node], links_of: _Links) -> list[list[Node]]:
    """Those that can all reach each other, each after the groups that it reaches. This is Tarjan's algorithm."""
    groups: list[list[Node]] = []
    open_: list[Node] = []
    positions: dict[Node, int | None] = {}

    def visit(node: Node, depth: int) -> int:
        earliest = own = positions[node] = len(open_)
        open_.append(node)
        for span, other in links_of(node):
            if depth > _DEEPEST_SEARCH:
                raise too_big(limits.CALL_DEPTH, span, "this chain of calls", "Join some of them.")
            found = positions[other] if other in positions else visit(other, depth + 1)
            earliest = earliest if found is None else min(earliest, found)
        if earliest == own:
            groups.append(open_[own:][::-1])
            positions.update(dict.fromkeys(open_[own:]))
            del open_[own:]
        return earliest

    for start in starts:
        if start not in positions:
            visit(start, 0)
    return groups


def _is_a_circle(group: list[Node], links_of: _Links) -> bool:
    return len(group) > 1 or any(other is group[0] for _, other in links_of(group[0]))


def _refuse_circle(start: Node, links_of: _Links, hint: str, report: Report) -> None:
    paths, seen = [[start]], {start}
    for path in paths:
        for span, other in links_of(path[-1]):
            if other is start:
                names = " → ".join(node.name for node in [*path, start] if not isinstance(node, Event))
                report.error("recursion", span, f"`{start.name}` can set itself off again: {names}", hint)
                return
            if other not in seen:
                seen.add(other)
                paths.append([*path, other])


def check_trials(rules: Rules, trials: list[t.Would], report: Report) -> None:
    """What `ensuring` and `would` try out has to come to an end by itself, and the same one each time."""
    for trial in trials:
        rules.has_trials, block = True, list(trial.block)
        nodes = reached(rules, block)
        for statement in s.statements_in([*block, *(one for node in nodes for one in node.body)]):
            if isinstance(statement, s.Draw | s.Shuffle | s.Choice | s.AtOnce):
                verb = "draws" if isinstance(statement, s.Draw | s.Shuffle) else "asks"
                hint = "Do that after the move, or say what must hold with `if`."
                _refuse_trial(trial, f"what is tried out here {verb}", statement.span, hint, report)
                break
        for routine in [node for node in nodes if isinstance(node, Routine) and node.is_recursive][:1]:
            message = f"what is tried out here starts `{routine.name}`, which can set itself off again"
            _refuse_trial(trial, message, routine.span, "Use a loop in its place.", report)
        if _needs_itself(rules, trial):
            message = "to try this out, it would have to be tried out"
            report.error("recursion", trial.span, message, "What it starts may not use this, even through others.")


def _refuse_trial(trial: t.Would, message: str, culprit: Span, hint: str, report: Report) -> None:
    report.error("cannot-be-tried", trial.span, message, hint, [(culprit, "here")])


def _needs_itself(rules: Rules, trial: t.Would) -> bool:
    waiting, seen = [*trial.children, *terms_reached(rules, list(trial.block))], set[t.Term]()
    while waiting:
        if (term := waiting.pop()) is trial:
            return True
        if term in seen or not term.dynamic:
            continue
        seen.add(term)
        modifiers = term.modifiers if isinstance(term, t.ModifiedParam) else []
        waiting += term.children
        if isinstance(term, t.Call):
            modifiers = term.function.modifiers
            waiting.append(term.function.body)
        elif isinstance(term, t.Would):
            waiting += terms_reached(rules, list(term.block))
        waiting += [modifier.term for modifier in modifiers]
        waiting += [rules.held_by[kind].term for kind in {modifier.holding.kind for modifier in modifiers}]
    return False
