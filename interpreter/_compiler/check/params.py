"""The player count, the limits and the parameters."""

import re
from collections.abc import Mapping as AnyMapping

from ..._base import limits
from ..._base.diagnostics import Report, UsageError, refuse, too_big
from ..._base.wording import listed, suggest
from ..._model.types import BOOL, ERROR, INT, Param
from ..._source.merge.paths import player_counts
from ..._source.read.nodes import Mapping, Node, Scalar
from ..item_fields import names_a_field
from .names import Names


def read_players(document: Mapping, report: Report) -> range:
    text = document.scalar("players")
    if text is None:
        if "players" not in report.excused:
            start = document.span._replace(end=document.span.start)
            report.error("missing-key", start, "the rules do not say how many can play", "Write `players: 2-4`.")
        report.stop_on_errors()
    assert text
    counts = player_counts(text.text)
    if not counts or counts.start < 1:
        raise refuse("wrong-shape", text.span, f"`{text.text}` is not a player count", "Write `players: 2` or `2-5`.")
    if counts[-1] > limits.PLAYERS.value:
        raise too_big(limits.PLAYERS, text.span, "this player count", "Use fewer players.")
    return counts


def read_limits(document: Mapping, report: Report) -> dict[str, int]:
    values = {name: limit.value for name, limit in limits.RAISABLE.items()}
    for key, node in document.mapping("limits"):
        value = _value(node)
        ceiling = limits.RAISABLE[key.text].ceiling or 0
        least = 1000 if key.text == "integer" else 1
        if least <= value <= ceiling:
            values[key.text] = value
        else:
            report.error("limit", node.span, f"`{key.text}` cannot be {value}", f"Write {least:,} to {ceiling:,}.")
    return values


def declare_params(names: Names) -> None:
    for key, node in names.document.mapping("params"):
        if names.declare(key, "parameter"):
            names.rules.params[key.text] = _param(names, key, node)


def _value(node: Node) -> int:
    assert isinstance(node, Scalar)
    return node.number if node.number is not None else int(bool(node.truth))


def _param(names: Names, key: Scalar, node: Node) -> Param:
    report = names.report
    players = names.rules.players
    details = node if isinstance(node, Mapping) else Mapping(node.span)
    default = node if isinstance(node, Scalar) else details.scalar("default")
    least, most = (_value(bound) if (bound := details.get(name)) else None for name in ("min", "max"))
    rows: dict[int, tuple[Scalar, Node]] = {}
    errors_before = report.error_count
    for counts, value in details.mapping("by_players"):
        if not (parsed := player_counts(counts.text)):
            report.error("player-table", counts.span, f"`{counts.text}` is not a player count", "Write `3` or `2-4`.")
        elif overlap := [count for count in parsed if count in rows]:
            also = [(rows[overlap[0]][0].span, "also given here")]
            report.error("player-table", counts.span, f"two rows are for {overlap[0]} players", "Narrow one.", also)
        rows |= dict.fromkeys(parsed or (), (counts, value))
    given = {count: rows[count][1] if count in rows else default for count in players}
    if (gaps := [count for count, value in given.items() if value is None]) and report.error_count == errors_before:
        if rows:
            hint = f"Add a row such as `{gaps[0]}: {_value(next(iter(rows.values()))[1])}`, or a `default`."
            span = details.key("by_players").span
            report.error("player-table", span, f"`{key.text}` has no value for {listed(gaps, 'or')} players", hint)
        elif "by_players" not in report.excused:
            names.required(details, "default", key, "1")
    written = [value for value in given.values() if isinstance(value, Scalar)]
    if not written:
        type_ = ERROR
    elif written[0].truth is not None:
        type_ = BOOL
    else:
        type_ = INT
    values = {count: _value(value) if value else 0 for count, value in given.items()}
    param = Param(
        name=key.text, type=type_, span=key.span, values=values, doc=details.text("doc"), least=least, most=most
    )
    for value in written:
        if problem := _problem(param, value.text, names.rules.limits["integer"]):
            report.error("bad-value", value.span, problem, "Change the value, or the parameter's `min` and `max`.")
    return param


def allowed(param: Param) -> str:
    if param.type == BOOL:
        return "true or false"
    if param.least is not None and param.most is not None:
        return f"a whole number from {param.least} to {param.most}"
    if param.least is not None or param.most is not None:
        return f"a whole number of {f'{param.least} or more' if param.most is None else f'{param.most} or less'}"
    return "a whole number"


def _problem(param: Param, text: str, largest: int) -> str | None:
    text = text.strip()
    if param.type == BOOL:
        fits = text.lower() in ("true", "false")
    elif fits := bool(re.fullmatch(r"[-+]?[0-9]{1,18}", text)):
        if abs(int(text)) > largest:
            return f"`{param.name}` is {limits.over(limits.INTEGER, largest)}"
        fits = (param.least is None or int(text) >= param.least) and (param.most is None or int(text) <= param.most)
    return None if fits else f"`{param.name}` takes {allowed(param)}, not `{text}`"


def override(names: Names, overrides: AnyMapping[str, object]) -> None:
    """Applies `--set`. A wrong name or value is the caller's mistake, not the rules'."""
    params = names.rules.params
    for name, value in overrides.items():
        if names_a_field(name):
            continue
        if name not in params:
            names.report.stop_on_errors()
            choices = f"The parameters are {listed(params, most=50)}." if params else "It has no parameters."
            raise UsageError(
                f"The game has no parameter `{name}`. {suggest(str(name), params, ' ')} {choices}".replace("   ", " ")
            )
        text = str(value).strip().lower()
        if problem := _problem(params[name], text, names.rules.limits["integer"]):
            raise UsageError(f"The parameter {problem}.")
        number = int(text == "true") if params[name].type == BOOL else int(text)
        params[name].values = dict.fromkeys(names.rules.players, number)
