"""Checks the parts of `display` that refer to values: sentences with names in braces, and formulas."""

import re
from collections.abc import Collection

from ..._base.diagnostics import Report
from ..._base.wording import a, listed
from ..._model.rules import Formula, Rules
from ..._model.statements import Choice
from ..._model.terms import Local, read
from ..._model.types import INT, Kind, Type
from ..._source.read.nodes import Mapping, Scalar, as_mapping
from .expressions import ExpressionChecker
from .names import Names, Scope


def with_parameters(rules: Rules, text: str) -> str:
    """A number that differs by the player count is given as each of its values."""

    def value(hole: re.Match[str]) -> str:
        param = rules.params.get(hole[1])
        is_a_number = param and param.type == INT
        return listed(dict.fromkeys(map(str, param.values.values())), "or") if param and is_a_number else hole[0]

    return re.sub(r"\{([^{}]*)\}", value, text)


def sentences(names: Names, section: Mapping) -> dict[str, str]:
    """A move's sentence may name the move's arguments."""
    found = {}
    for key, text in section:
        options = [option for option in names.rules.options if option.name == key.text]
        forms = [[argument.local.name for argument in option.arguments] for option in options]
        if isinstance(text, Scalar) and forms and _fits(names, text, forms, f"an argument of `{key.text}`"):
            found[key.text] = text.text
    return found


def questions(names: Names, section: Mapping) -> dict[str, str]:
    """A question may name the game's state, a parameter, and whatever is named where the choice stands."""
    rules = names.rules
    found = {}
    for key, text in section:
        choices = [one for one in names.choices if key.text in (one.name, *(option.name for option in one.options))]
        forms = [[*_locals_at(names, choice), *rules.game_state, *rules.params] for choice in choices]
        if isinstance(text, Scalar) and forms and _fits(names, text, forms, "known where this is asked"):
            found[key.text] = text.text
    return found


def _locals_at(names: Names, choice: Choice) -> list[str]:
    scopes = [scope for span, scope in names.scopes if span == choice.span]
    found = [name for scope in scopes for name, term in scope.names.items() if term.type.is_scalar]
    return [*found, choice.each.name] if choice.each else found


def _fits(names: Names, text: Scalar, forms: list[list[str]], what: str) -> bool:
    """Whether one of the forms has every name that the text has in braces."""
    holes = list(re.finditer(r"\{([^{}]*)\}", text.text))

    def missing(form: Collection[str]) -> list[re.Match[str]]:
        return [hole for hole in holes if hole[1] not in form]

    nearest = min(forms, key=lambda form: len(missing(form)))
    for hole in missing(nearest) if text.span not in names.report.inherited else ():
        known = listed([f"`{name}`" for name in nearest], "or")
        hint = f"In braces, write {known}." if nearest else "Leave the braces out."
        names.report.unknown(
            "unknown-name", text.part(*hole.span(1)), hole[1], f"`{hole[1]}` is not {what}", nearest, hint
        )
    return not missing(nearest)


def about_the_player(names: Names, section: Mapping, type_: Type) -> dict[str, Formula]:
    """Counters, which are numbers, or notices, which are conditions."""
    found = {}
    for key, text in section:
        player = Local("player", names.rules.player.type, key.span)
        if isinstance(text, Scalar) and (formula := _formula(names, text, (player,), type_)):
            found[key.text] = formula
    return found


def capacities(names: Names, section: Mapping) -> dict[str, Formula]:
    found = {}
    for key, text in section:
        pile = names.rules.player.state.get(key.text)
        if not (pile and isinstance(text, Scalar)):
            continue
        given = [Local("player", names.rules.player.type, key.span)]
        given += [Local("self", pile.each.type, key.span)] if pile.each else []
        if formula := _formula(names, text, tuple(given)):
            found[key.text] = formula
    return found


def present_values(names: Names, section: Mapping) -> dict[tuple[Kind, str], Formula]:
    found = {}
    for key, fields in section:
        kind = names.rules.kinds.get(key.text)
        if not kind:
            continue
        numbers = [name for name, field in kind.as_written.fields.items() if field.type == INT]
        for name, text in as_mapping(fields):
            given = Local("owner", names.rules.player.type, name.span), Local("self", kind.type, name.span)
            if name.text not in numbers and name.span not in names.report.inherited:
                message = f"{a(key.text)} has no number `{name.text}` among its fields"
                names.report.unknown("unknown-name", name.span, name.text, message, numbers)
            elif name.text in numbers and isinstance(text, Scalar) and (formula := _formula(names, text, given)):
                found[kind, name.text] = formula
    return found


def _formula(names: Names, text: Scalar, given: tuple[Local, ...], type_: Type = INT) -> Formula | None:
    """One that a base game wrote is dropped if a variant has taken away what it reads."""
    report = names.report
    scope = Scope()
    scope.names |= {local.name: read(local) for local in given}
    histories = len(names.rules.position_histories)
    speculations = len(names.speculations)
    own = names.report = Report() if text.span in report.inherited else report
    errors = own.error_count
    try:
        term = ExpressionChecker(names).text(text, scope, type_)
    finally:
        names.report = report
    # Either would change what the game has to keep in its state.
    if len(names.rules.position_histories) > histories or len(names.speculations) > speculations:
        hint = "Write one expression, without `would` or `times_seen`. It may call a function."
        own.error("bad-value", text.span, "this is more than `display` can work out", hint)
    return Formula(given, term) if own.error_count == errors else None
