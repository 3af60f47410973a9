"""The rules in plain words, line by line, for a player who wants to know exactly what happens."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from ...._model import statements as s
from ...._model import terms as t
from ...._model.footprint import terms_in
from ...._model.reach import reached
from ...._model.rules import Rules
from ..preview.choices import terms_within
from .terms import TermWords, unwrapped
from .words import plain_words

Line = tuple[int, str]
"""How deep it is indented, and its words."""


def rulebook(rules: Rules, players: int) -> Iterator[tuple[str, list[Line]]]:
    """A heading and its lines for `play`, each phase and procedure, the result, and each function that those use."""
    words = TermWords(rules, players, {})
    nodes = list(reached(rules, [s.Invoke(rules.play.span, rules.play)]))
    yield "The game", list(_block(rules.play.body, words, 0))
    for routine in rules.routines.values():
        if routine in nodes:
            own = _with_names(words, routine.params)
            yield _heading(routine.name, routine.params, own), list(_block(routine.body, own, 0))
    outcome = rules.outcome
    yield "Who wins", list(_result(rules, TermWords(rules, players, {}, outcome.player)))
    terms = [term for node in nodes for term in terms_in(node.body)]
    terms += filter(None, (outcome.score, outcome.wins, *outcome.ties))
    used = {term.function for term in terms_within(terms) if isinstance(term, t.Call)}
    for function in rules.functions.values():
        if function in used:
            own = _with_names(words, function.params)
            lines = list(_value(function.body, own)) + [(0, "Cards may change this.")] * bool(function.modifiers)
            yield _heading(function.name, function.params, own), lines


def tie_breaks(rules: Rules, words: TermWords) -> list[str]:
    return [
        f"{'If it is still tied' if at else 'In a tie'}, the highest of this wins: {words.of(term)}."
        for at, term in enumerate(rules.outcome.ties)
    ]


def _result(rules: Rules, words: TermWords) -> Iterator[Line]:
    outcome = rules.outcome
    if outcome.wins:
        yield 0, f"You win if {words.of(outcome.wins)}."
    if outcome.score:
        yield 0, "Your score:" if outcome.wins else f"The {'lowest' if outcome.lowest_wins else 'highest'} score wins:"
        yield from ((depth + 1, text) for depth, text in _value(outcome.score, words))
    yield from ((0, text) for text in tie_breaks(rules, words))


def _heading(name: str, params: Sequence[t.Local], words: TermWords) -> str:
    label = ": ".join(map(words.rules.label, name.split(".")))
    given = ", ".join(words.names[param] for param in params if param is not words.you)
    return _capitalised(f"{label} ({given})" if given else label)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _with_names(words: TermWords, locals_: Sequence[t.Local]) -> TermWords:
    """The first player is "you". A name of one letter gives way to its kind: "the card"."""
    for local in locals_:
        kind = local.type.item_kind
        if kind is words.rules.player and not words.you and not local.changed:
            words = TermWords(words.rules, words.players, words.names, local)
        elif kind and len(local.name) < 2:
            name = f"the {words.rules.label(kind.name)}"
            words = words.naming(local, f"{name} {local.name}" if name in words.names.values() else name)
        else:
            words = words.naming(local, plain_words(local.name))
    return words


def _value(term: t.Term, words: TermWords) -> Iterator[Line]:
    while isinstance(term := unwrapped(term), t.LetIn):
        yield 0, f"Let {plain_words(term.local.name)} be {words.of(term.value)}."
        words = words.naming(term.local, plain_words(term.local.name))
        term = term.body
    if isinstance(term, t.Does):
        yield from _block(list(term.block), words, 0)
    else:
        yield 0, f"It is: {words.of(term)}."


def _block(block: s.Block, words: TermWords, depth: int) -> Iterator[Line]:
    for statement in block:
        yield from ((at, _capitalised(text)) for at, text in _statement(statement, words, depth))
        if isinstance(statement, s.Let | s.Draw | s.Invoke) and statement.local:
            words = words.naming(statement.local, _name_of(statement))


def _name_of(statement: s.Let | s.Draw | s.Invoke) -> str:
    assert statement.local
    if isinstance(statement, s.Draw) and len(statement.local.name) < 2:
        return "what was drawn"
    return plain_words(statement.local.name) or "that"


def _under(head: str, body: s.Block, words: TermWords, depth: int) -> Iterator[Line]:
    yield depth, f"{head}:" if body else f"{head}: nothing happens."
    yield from _block(body, words, depth + 1)


def _statement(one: s.Statement, words: TermWords, depth: int) -> Iterator[Line]:
    match one:
        case s.If():
            yield from _under(f"if {words.of(one.condition)}", one.then, words, depth)
            yield from _under("otherwise", one.otherwise, words, depth) if one.otherwise else ()
        case s.While():
            head = "again and again" if t.is_true(one.condition) else f"as long as {words.of(one.condition)}"
            yield from _under(head, one.body, words, depth)
        case s.For() | s.AtOnce():
            inner = _with_names(words, [one.local])
            yield from _under(_loop_head(one, words, inner), one.body, inner, depth)
        case s.Attempt():
            yield from _under("as far as it can be done", one.body, words, depth)
        case s.Choice():
            yield from _choice(one, words, depth)
        case s.Assign() if words.of(one.place) == words.of(one.value):
            pass  # `for round in ...` copies its counter into the state of that name
        case _:
            yield depth, f"{_simple(one, words)}."


def _loop_head(loop: s.For | s.AtOnce, words: TermWords, inner: TermWords) -> str:
    source = unwrapped(loop.source)
    if not loop.local.name and isinstance(source, t.Between):
        times = words.of(source.right)
        return "once" if times == "1" else f"{times} times" if times.isdecimal() else f"as often as this: {times}"
    condition = ""
    if isinstance(source, t.Each) and source.is_filter and source.local is loop.local:
        condition = f" where {inner.of(source.condition)}"
        source = unwrapped(source.source)
    name = "player (“you” below)" if inner.you is loop.local else inner.names[loop.local].removeprefix("the ")
    among = "" if isinstance(source, t.Whole) else f" in {words.of(source)}"
    return f"for each {name}{among}{condition}{', all at once' if isinstance(loop, s.AtOnce) else ''}"


def _choice(choice: s.Choice, words: TermWords, depth: int) -> Iterator[Line]:
    if choice.each:
        words = _with_names(words, [choice.each])
    chooser = "each player, in secret," if choice.each else words.of(choice.chooser)
    yield depth, f"{chooser} {'choose' if chooser == 'you' else 'chooses'} one:"
    for option in choice.options:
        own = words
        parts = [f"“{words.rules.label(option.name)}”"]
        for argument in option.arguments:
            source = own.of(argument.source)
            own = _with_names(own, list(dict.fromkeys([argument.entry, argument.local])))
            number = f"{own.of(argument.several)} of " if argument.several else ""
            where = "" if t.is_true(argument.condition) else f" where {own.of(argument.condition)}"
            parts.append(f"picking {number}{own.of(t.read(argument.local))} from {source}{where}")
        parts += [] if t.is_true(option.guard) else [f"if {own.of(option.guard)}"]
        yield from _under(", ".join(parts), option.body, own, depth + 1)
    if choice.otherwise:
        yield from _under("if none can be chosen", choice.otherwise, words, depth + 1)


def _simple(
    one: s.Let
    | s.Assign
    | s.Leave
    | s.Return
    | s.Invoke
    | s.Trigger
    | s.Transfer
    | s.Draw
    | s.Shuffle
    | s.Show
    | s.Lay
    | s.Need,
    words: TermWords,
) -> str:
    match one:
        case s.Let():
            return f"let {_name_of(one)} be {words.of(one.value)}"
        case s.Assign():
            return _assignment(one, words)
        case s.Leave():
            return "the game ends" if one.whole_game else "stop repeating"
        case s.Return():
            return f"it is: {words.of(one.value)}" if one.value else "stop here"
        case s.Invoke():
            given = ", ".join(map(words.of, one.args))
            name = words.rules.label(one.routine.name.rpartition(".")[2])
            return f"do “{name}”{f' ({given})' if given else ''}{f', which gives {_name_of(one)}' if one.local else ''}"
        case s.Trigger():
            return f"{words.of(one.item)} does what it says for “{plain_words(one.event)}”"
        case s.Transfer():
            number = words.of(one.number) if one.number else "1"
            what = words.of(one.what) if number == "1" else f"{number} of {words.of(one.what)}"
            if one.source and one.target:
                source = words.of(one.source)
                return f"move {'all' if what == source else what} from {source} to {words.of(one.target)}"
            place = one.source or one.target
            assert place
            return f"remove {what} from {words.of(place)}" if one.source else f"add {what} to {words.of(place)}"
        case s.Draw():
            name = "" if len(one.local.name) < 2 else f" {_name_of(one)}"
            return f"{'draw' if one.takes else 'roll'}{name} from {words.of(one.source)}"
        case s.Shuffle():
            return f"shuffle {words.of(one.place)}"
        case s.Show():
            return f"show {words.of(one.what)}" + (f" to {words.of(one.audience)}" if one.audience else "")
        case s.Lay():
            return f"lay {words.of(one.tile)} on {words.of(one.place)}"
        case s.Need():
            return f"stop unless {words.of(one.condition)}"
        case _:
            assert_never(one)


def _assignment(one: s.Assign, words: TermWords) -> str:
    place = words.of(one.place)
    value = unwrapped(one.value)
    if isinstance(value, t.Arithmetic) and value.operator in "+-" and words.of(value.left) == place:
        return f"{'raise' if value.operator == '+' else 'lower'} {place} by {words.of(value.right)}"
    return f"set {place} to {words.of(value)}"
