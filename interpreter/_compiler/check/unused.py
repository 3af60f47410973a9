"""Warns of what nothing uses."""

from ..._base import limits
from ..._base.source import Span
from .names import Names


def warn_of_unused(names: Names, item_kinds: list[object]) -> None:
    rules = names.rules
    used = names.used

    def warn(span: Span, noun: str, name: str) -> None:
        if name in names.mentioned or names.rules.unfinished and noun not in ("parameter", "phase"):
            return
        hint = "Use it or delete it. To keep it as it is, end its line with `# charon: ignore unused`."
        names.report.warning("unused", span, f"nothing uses the {noun} `{name}`", hint)

    for param in rules.params.values():
        if param not in used:
            warn(param.span, "parameter", param.name)
        elif (modifiers := rules.modifiers.get(param)) and (param, "of a player") not in used:
            message = f"this changes nothing: the rules never read `{param.name}` for a player"
            hint = f"In the rules, write `p.{param.name}`. If it is to do nothing, add `# charon: ignore unused`."
            names.report.doubt("unused", modifiers[0].term.span, message, hint)
    for function in rules.functions.values():
        if function not in used:
            warn(function.span, "function", function.name)
    for routine in rules.routines.values():
        if routine.role != "step" and not any(
            r in used for n, r in rules.routines.items() if n.split(".")[0] == routine.name
        ):
            warn(routine.span, routine.role, routine.name)
    for kind in rules.kinds.values():
        written = kind.as_written
        is_a_board = kind.tiling or kind.topology
        if kind in item_kinds and kind not in used and written not in used and not is_a_board:
            designs = kind.fields["design"].numbers if kind.designs else range(len(kind.items))
            named = {design for at, design in enumerate(designs) if (kind, at) in used or (written, design) in used}
            unused = [item for index, item in enumerate(written.items) if index not in named]
            if not named:
                warn(kind.span, "kind", kind.name)
            else:
                for item in unused[: limits.MESSAGES.value]:
                    warn(item.span, kind.name, item.name)
