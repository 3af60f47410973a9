"""Checks that need the whole game: recursion, what nothing uses, and the names under `display`."""

from .._base import limits
from .._base.diagnostics import too_big
from .._base.source import Span
from .._base.wording import a
from .._read.nodes import Mapping, Sequence, as_mapping
from .model import Block, Choice, Option, Routine, Rules, Run, Trigger, statements_in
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
                if item.op != "const" or item.data == effect.holding.item:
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
        elif param.modifiers and (param, "of a player") not in used:
            message = f"this changes nothing: the rules never read `{param.name}` for a player"
            names.report.warning(
                "unused", param.modifiers[0].term.span, message, f"In the rules, write `p.{param.name}`."
            )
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


def check_display(names: Names) -> None:
    rules = names.rules
    things = [
        *(option.name for option in rules.options),
        *(name.rpartition(".")[2] for name in rules.routines),
        *(choice.name for choice in names.choices if choice.name),
        *(field.name for field in rules.state),
        *(name for kind in rules.kinds.values() for name in kind.fields),
        *rules.player.index,
    ]
    places = [name for kind in rules.kinds.values() if kind.topology for name in kind.index]
    wanted = {"colors": ("item or seat", list(names.items)), "positions": ("place", places)}
    wanted["hide"] = ("piece of state", [field.name for field in rules.state])
    for section, node in (display := rules.document.mapping("display")):
        noun, known = wanted.get(section.text, ("move, phase, choice, piece of state or seat", things))
        is_known = set(known)
        for key, _ in (entries := as_mapping(node)):
            is_seat = key.text[:1] == "p" and key.text[1:].isdigit()
            if key.text not in is_known and key.span in names.report.inherited:
                entries.pop(key.text)
                names_left = Sequence([name for name, _ in entries], node.span)
                display.put(section, entries if isinstance(node, Mapping) else names_left)
            elif key.text not in is_known and not is_seat:
                message = f"`{key.text}` is not {a(noun)}"
                names.report.unknown(
                    "unknown-name", key.span, key.text, message, known, "An item has its own `label` and `doc`."
                )
