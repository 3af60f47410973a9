"""The state that a game declares, who sees it, and which items are in play."""

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._base.wording import a
from ..._model.rules import ItemExpression, SeenBy
from ..._model.terms import FieldOf, Local, Term, read, walk
from ..._model.types import BOOL, ERROR, Field, Item, ItemType, Kind, ListType, Secrecy, Type
from ..._source.read.nodes import Mapping, Node, Scalar, as_mapping
from .expressions import ExpressionChecker
from .names import Names, Scope


def declare_state(names: Names) -> list[tuple[Field, Mapping]]:
    """Declares each piece of state. Its expressions are checked later, when every name is known."""
    rules = names.rules
    declared = []
    for owner, section in names.document.mapping("state"):
        holder = None if owner.text == "game" else names.kind(owner.text, owner.span, ["game"])
        for key, node in as_mapping(section):
            if holder is None and owner.text != "game":
                names.report.excused.add(key.text)
            elif _is_free(names, holder, key):
                field = _field(names, holder, key, node)
                (holder.state if holder else rules.game_state)[key.text] = field
                declared.append((field, node if isinstance(node, Mapping) else Mapping(node.span)))
    return declared


def _is_free(names: Names, holder: Kind | None, key: Scalar) -> bool:
    if holder is None:
        return names.declare(key, "piece of state")
    params = names.rules.params if holder is names.rules.player else {}
    other = holder.fields.get(key.text) or holder.state.get(key.text) or params.get(key.text)
    if other:
        message = f"{a(holder.name)} already has `{key.text}`"
        names.report.error("duplicate", key.span, message, "Rename one of them.", [(other.span, "declared here")])
    return not other and names.is_name(key, "piece of state", variable=False)


def _field(names: Names, holder: Kind | None, key: Scalar, node: Node) -> Field:
    details = node if isinstance(node, Mapping) else Mapping(node.span)
    text = node if isinstance(node, Scalar) else names.required(details, "type", key, "int")
    type_ = names.type(text.part(0, len(text.text))) if text else ERROR
    field = Field(key.text, type_, key.span, holder, details.text("doc"))
    if (
        isinstance(type_, ItemType)
        and not type_.optional
        and "start" not in details
        and "start" not in names.report.excused
    ):
        hint = (
            f"Write `optional {type_}` to start with none, or `{{type: {type_}, start: {type_.kind.items[0].name}}}`."
        )
        names.report.error("missing-key", key.span, f"`{key.text}` has no value at the start", hint)
    if each := details.scalar("for_each"):
        _keep_for_each(names, field, each)
    if size := details.scalar("size"):
        field.size = size.number
        most = limits.LIST_LENGTH.ceiling or 0
        if not (isinstance(type_, ListType) or type_ == ERROR) or not 1 <= (size.number or 0) <= most:
            names.report.error(
                "bad-value", size.span, f"`size` is for a list, and runs from 1 to {most:,}", "Change or delete it."
            )
    return field


def _keep_for_each(names: Names, field: Field, name: Scalar) -> None:
    if not (each := names.kind(name.text, name.span)):
        return
    names.used.add(each)
    owners = field.holders
    pairs = Kind(field.name, field.span)
    if owners * len(each.items) > limits.ALL_ITEMS.value:
        raise too_big(limits.ALL_ITEMS, name.span, f"`{field.name}`, counted for each pair,", "Use a set or a bag.")
    numbers = range(owners * len(each.items))
    if field.holder:
        pairs.parts.append(
            Field(
                name="",
                type=field.holder.type,
                span=field.span,
                holder=pairs,
                doc="",
                values=[n // len(each.items) for n in numbers],
            )
        )
    pairs.parts.append(
        Field(
            name="",
            type=each.type,
            span=field.span,
            holder=pairs,
            doc="",
            values=[n % len(each.items) for n in numbers],
        )
    )
    field.holder = pairs
    field.each = each
    pairs.items = [Item(field.full_name(number), field.span) for number in numbers]


def _state_scope(names: Names, field: Field) -> tuple[Scope, Local]:
    """The scope of a piece of state's expressions. A `for_each` item has the name of its kind there."""
    if not (field.each and field.holder):
        return holder_scope(names, field.holder, field)
    scope = Scope()
    pair = Local("", field.holder.type, field.span)
    *owner, each = (FieldOf(part.type, field.span, part, read(pair)) for part in field.holder.parts)
    scope.names[field.each.name] = each
    scope.names |= {"owner" if field.owner is names.rules.player else "self": term for term in owner}
    return scope, pair


def holder_scope(names: Names, holder: Kind | None, field: Field | Kind) -> tuple[Scope, Local]:
    """In a player's state the holder is `owner`; in any other kind's it is `self`."""
    scope = Scope()
    local = Local("owner" if holder is names.rules.player else "self", holder.type if holder else ERROR, field.span)
    if holder:
        scope.names[local.name] = read(local)
    return scope, local


def constant(names: Names, text: Scalar, scope: Scope, wanted: Type, key: str) -> Term:
    term = ExpressionChecker(names).text(text, scope, wanted)
    if term.dynamic:
        culprit = [part for part in walk(term) if part.dynamic][-1]
        hint = "Use fields, parameters and `player_count` here. Set what depends on the state in `play`."
        message = f"`{key}` is settled before the game, and `{culprit.span.text}` can change"
        names.report.error("not-constant", culprit.span, message, hint)
    return term


def check_state(names: Names, field: Field, details: Mapping) -> None:
    scope, holder = _state_scope(names, field)
    if start := details.scalar("start"):
        names.rules.starts[field] = ItemExpression(holder, constant(names, start, scope, field.type, "start"))
    seen_by = details.scalar("seen_by")
    if seen_by is None:
        return
    word = seen_by.text.strip()
    words: tuple[Secrecy, ...] = ("everyone", "nobody", *(("owner",) if field.owner is names.rules.player else ()))
    if word in words:
        field.secrecy = next(known for known in words if known == word)
    elif word.isidentifier() and word not in names.declared:
        hint = "Write `everyone`, `nobody`, `owner` (in a player's state) or a condition on `viewer`."
        names.report.unknown(
            "unknown-name", seen_by.span, word, f"`seen_by` cannot be `{word}` here", known=words, hint=hint
        )
    else:
        viewer = names.bind(scope, "viewer", names.rules.player.type, seen_by.span)
        field.secrecy = "condition"
        names.rules.seen_by[field] = SeenBy(holder, viewer, ExpressionChecker(names).text(seen_by, scope, BOOL))
