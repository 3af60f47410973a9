"""Random expressions for whole games. Each is its text, and a function from the world and the local names to its value.

A form is a template and its meaning, which is given the world and a value for each hole. `{type}` is a hole for an
expression. `{type:X}` is one that may use the card X, and its value is a function of that card.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from support.programs import less, shaped

DECLARED = {"set": "set of card", "bag": "bag of card", "list": "list of card"}
_HOLE = re.compile(r"\{(\w+)(:X)?\}")
_STATE = {"int": ["a", "b"], "set": ["deck", "row"], "bag": ["pouch"], "list": ["pile"], "spot": ["pawn"]}


def union(*parts):
    return sorted(set().union(*parts))


FORMS = {
    "int": [
        ("({int} + {int})", lambda w, m, n: m + n),
        ("({int} - {int})", lambda w, m, n: m - n),
        ("({int} % 7 * 3 / 2)", lambda w, n: n % 7 * 3 // 2),
        ("min({int}, {int})", lambda w, m, n: min(m, n)),
        ("({int} if {bool} else {int})", lambda w, m, test, n: m if test else n),
        ("{player}.coins", lambda w, p: w["coins", p]),
        ("{tool}.wear", lambda w, t: w["wear", t]),
        ("{player}.marks[{tool}]", lambda w, p, t: w["marks", p, t]),
        ("{card}.weight", lambda w, c: w.setting.weight(c)),
        ("position({card})", lambda w, c: c + 1),
        ("pouch[{card}]", lambda w, c: w["pouch"].count(c)),
        ("count({set})", lambda w, s: len(s)),
        ("count({bag})", lambda w, s: len(s)),
        ("position({card}, {list})", lambda w, c, s: s.index(c) + 1 if c in s else 0),
        ("sum(X.weight for X in {set})", lambda w, s: sum(map(w.setting.weight, s))),
        ("sum({int:X} for X in {list})", lambda w, each, s: sum(map(each, s))),
    ],
    "bool": [
        ("({int} < {int})", lambda w, m, n: m < n),
        ("({int} % 3 != 0)", lambda w, n: n % 3 != 0),
        ("({card} in {set})", lambda w, c, s: c in s),
        ("({set} == {set})", lambda w, s, t: s == t),
        ("any({set})", lambda w, s: bool(s)),
        ("({player} != {player})", lambda w, p, q: p != q),
        ("({bool} or not {bool})", lambda w, one, other: one or not other),
        ("all({bool:X} for X in {bag})", lambda w, test, s: all(map(test, s))),
    ],
    "card": [
        ("first({set} + distinct([{card}]))", lambda w, s, c: min([*s, c])),
        ("last({set} + distinct([{card}]))", lambda w, s, c: max([*s, c])),
        ("first({list} + [{card}])", lambda w, s, c: [*s, c][0]),
        ("next({card})", lambda w, c: (c + 1) % w.setting.cards),
    ],
    "tool": [
        ("{card}.sort", lambda w, c: w.setting.sort(c)),
        ("next({tool}, {int} % 40)", lambda w, t, n: (t + n % 40) % w.setting.tools),
    ],
    "player": [
        ("next({player})", lambda w, p: (p + 1) % w.setting.players),
        ("({player} if {bool} else {player})", lambda w, p, test, q: p if test else q),
    ],
    "spot": [("next({spot}, {int} % 5)", lambda w, s, n: (s + n % 5) % len(w.board.names))],
    "set": [
        ("{player}.hand", lambda w, p: w["hand", p]),
        ("({set} + {set})", lambda w, s, t: union(s, t)),
        ("({set} - {set})", lambda w, s, t: sorted(set(s) - set(t))),
        ("distinct({list})", lambda w, s: union(s)),
        (
            "[X for X in {set} where X.weight > {int} % 9]",
            lambda w, s, n: [c for c in s if w.setting.weight(c) > n % 9],
        ),
    ],
    "bag": [
        ("({bag} - {set})", lambda w, s, t: less(s, t)),
        ("[X for X in {bag} where {bool:X}]", lambda w, s, test: list(filter(test, s))),
    ],
    "list": [
        ("[{card}, {card}]", lambda w, c, d: [c, d]),
        ("first({set}, 3)", lambda w, s: s[:3]),
        ("reversed({list})", lambda w, s: s[::-1]),
        ("first({list} + {list}, 4)", lambda w, s, t: (s + t)[:4]),
        ("sorted(X in {list} by {int:X})", lambda w, s, key: sorted(s, key=key)),
    ],
}


def board_forms(board, stream):
    """By the name of the built-in. Each gives a number."""
    forms = {
        "distance": ("distance({spot}, {spot})", lambda w, s, t: board.distance(s, t)),
        "distance through places": (
            "sum(distance(X, {spot}, land) + 2 * distance(pawn, X, land) for X in spot)",
            lambda w, s: sum(
                board.distance(at, s, w["land"]) + 2 * board.distance(w["pawn"], at, w["land"])
                for at in range(len(board.names))
            ),
        ),
        "group": (
            "sum(position(X) for X in group(pawn, land + distinct([pawn, {spot}])))",
            lambda w, s: sum(at + 1 for at in board.distances(w["pawn"], [*w["land"], s])),
        ),
    }
    if board.ways:
        way = stream.choice(list(board.ways))
        forms["step on a board"] = (
            f"(1 if step({{spot}}, {way}) == none else 2 if step(pawn, {way}) == {{spot}} else 3)",
            lambda w, s, t: 1 if s not in board.ways[way] else 2 if board.ways[way].get(w["pawn"]) == t else 3,
        )
        forms["ray"] = (
            f"sum(position(X) for X in first(ray({{spot}}, {way}), 2))",
            lambda w, s: sum(at + 1 for at in board.ray(s, way)[:2]),
        )
        forms["line"] = (
            "line(pawn, land + distinct([pawn, {spot}]))",
            lambda w, s: board.line(w["pawn"], [*w["land"], s]),
        )
    return forms


class Routine(NamedTuple):
    """`call` is a template, and `size` is about how many forms the routine comes to when it is written out."""

    call: str
    meaning: object
    size: int


def noting(construct, meaning):
    def noted(w, *values):
        w.reached.add(construct)
        return meaning(w, *values)

    return noted


def _is_even(w, number):
    return (w["a"] + len(w["row"]) + number) % 2 == 0


def tried(w, env, action, holds):
    w.reached.add("would")
    before, env = dict(w.state), dict(env)
    action(w, env)
    answer = holds(w, env)
    w.state.update(before)
    return answer


class Expressions:
    """A scope gives the type of each local name. A function can call only earlier ones, so nothing recurses."""

    def __init__(self, stream, setting):
        self.stream, self.setting = stream, setting
        self.functions, self.trials = defaultdict(list), []
        self.names = self.size = self.limit = 0

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}_{self.names}"

    def affordable(self, routines):
        """One that fits in what is left of the size allowed, which it then uses up; or None."""
        fitting = [routine for routine in routines if self.size + routine.size <= self.limit]
        if not fitting:
            return None
        routine = self.stream.choice(fitting)
        self.size += routine.size
        return routine

    def filled(self, template, meaning, depth, scope):
        bound, parts = self.fresh("x"), []

        def fill(hole):
            text, value = self.expression(hole[1], depth, scope | {bound: "card"} if hole[2] else scope)
            parts.append((lambda w, env: lambda card: value(w, env | {bound: card})) if hole[2] else value)
            return text

        self.size += 1
        text = re.sub(r"\bX\b", bound, _HOLE.sub(fill, template))
        return text, lambda w, env: meaning(w, *[part(w, env) for part in parts])

    def expression(self, type_, depth, scope):
        luck = self.stream.random()
        if type_ != "bool" and (depth <= 0 or luck < 0.2):
            return self.atom(type_, scope)
        if depth > 0 and luck < 0.5 and (function := self.affordable(self.functions[type_])):
            return self.filled(function.call, function.meaning, depth - 1, scope)
        if type_ == "bool" and depth > 0 and luck > 0.8 and (procedure := self.affordable(self.trials)):
            call, action = self.filled(procedure.call, procedure.meaning, depth - 1, scope)
            test, holds = self.filled("(a + count(row) + {int}) % 2 == 0", _is_even, depth - 1, scope)
            return f"would({call}, {test})", lambda w, env: tried(w, env, action, holds)
        if type_ == "int" and luck > 0.8:
            name, (template, meaning) = self.stream.choice(list(board_forms(self.setting.board, self.stream).items()))
            self.size += 4
            return self.filled(template, noting(name, meaning), depth - 1, scope)
        forms = FORMS[type_] if depth > 0 else FORMS["bool"][:3]
        return self.filled(*self.stream.choice(forms), depth - 1, scope)

    def atom(self, type_, scope):
        names = [name for name, other in scope.items() if other == type_]
        if names and self.stream.random() < 0.75:
            name = self.stream.choice(names)
            return name, lambda w, env: env[name]
        if type_ in DECLARED or (type_ in _STATE and self.stream.random() < 0.5):
            name = self.stream.choice(_STATE[type_])
            return name, lambda w, env: w[name]
        value = self.stream.choice(range(10) if type_ == "int" else self.setting.named[type_])
        return self.setting.word(type_, value), lambda w, env: value

    def digest(self, scope):
        """A number that depends on some of the names, so that a value which was lost or overwritten shows."""
        names = self.stream.sample(list(scope), min(3, len(scope)))
        texts = [
            f"sum(position(each) for each in {name}) + position(c1, {name})"
            if scope[name] in DECLARED
            else {"int": name, "bool": f"(1 if {name} else 0)"}.get(scope[name], f"position({name})")
            for name in names
        ]

        def number(type_, value):
            if type_ in DECLARED:
                return sum(value) + len(value) + (value.index(1) + 1 if 1 in value else 0)
            return value + (type_ not in ("int", "bool"))

        own = self.stream.randrange(100)
        return " + ".join([str(own), *texts]), lambda w, env: own + sum(number(scope[n], env[n]) for n in names)


def joined(shape, entries, others):
    return shaped(shape, [*entries, *others])
