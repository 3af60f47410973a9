"""Random statements for whole games. Each is its lines, and a function that does it to the world and local names."""

from contextlib import suppress
from itertools import product
from typing import NamedTuple

from support.programs import less, shaped
from support.whole_expressions import DECLARED, Expressions, joined, tried
from support.whole_world import Break, EndGame, Return

PILES = {"deck": "set", "row": "set", "pouch": "bag", "pile": "list"}


class Option(NamedTuple):
    """`moves` gives the legal moves with their arguments' values; `finish` asks for the rest of a pick of several."""

    lines: list
    moves: object
    finish: object
    perform: object


def indented(lines):
    return [f"  {line}" for line in lines]


def _nothing(*_):
    pass


def _deal(w, player):
    for _ in range(2 if len(w["deck"]) >= 2 else 0):
        card = w.draw("card", w["deck"])
        w["deck"], w["hand", player] = less(w["deck"], [card]), joined("set", w["hand", player], [card])
        w.reached.add("deal")


def _shuffle(w):
    left, order = w["pile"], []
    while left:
        order.append(w.draw("card", left))
        left = less(left, order[-1:])
        w.reached.add("shuffle")
    w["pile"] = order


CHANGES = [
    ("a = {int} % 100", lambda w, n: w.state.update(a=n % 100)),
    ("b = {int} % 50 - 20", lambda w, n: w.state.update(b=n % 50 - 20)),
    ("{player}.coins += {int} % 5", lambda w, p, n: w.state.update({("coins", p): w["coins", p] + n % 5})),
    ("{tool}.wear = {int} % 9", lambda w, t, n: w.state.update({("wear", t): n % 9})),
    ("{player}.hand = distinct({list})", lambda w, p, s: w.state.update({("hand", p): shaped("set", s)})),
    ("{player}.marks[{tool}] = {int} % 9", lambda w, p, t, n: w.state.update({("marks", p, t): n % 9})),
    ("row = {set}", lambda w, s: w.state.update(row=s)),
    ("deck = deck - distinct({list})", lambda w, s: w.state.update(deck=less(w["deck"], s))),
    ("pile = first({list} + pile, 4)", lambda w, s: w.state.update(pile=(s + w["pile"])[:4])),
    ("pawn = {spot}", lambda w, s: w.state.update(pawn=s)),
    (
        "land = land + distinct([{spot}]) - distinct([pawn])",
        lambda w, s: w.state.update(land=sorted({*w["land"], s} - {w["pawn"]})),
    ),
]


class Statements(Expressions):
    """A statement that names something adds it to the scope that it is given.

    The class that makes the game supplies `hooked`, `granted_moves` and `hand_over`, which have to do with powers.
    """

    def __init__(self, stream, setting):
        super().__init__(stream, setting)
        self.routines, self.may_return = [], False

    def block(self, depth, scope, length=2, in_loop=False):
        scope = dict(scope)
        parts = [self.statement(depth, scope, in_loop) for _ in range(length)]
        return self.sequence([*parts, self.mark(scope)])

    def sequence(self, parts):
        def run(w, env):
            for _, action in parts:
                action(w, env)

        return [line for lines, _ in parts for line in lines], run

    def statement(self, depth, scope, in_loop):
        simple = [self.change, self.let, self.alter, self.hand_over, self.chance, self.call, self.call, self.call]
        if depth and self.size < self.limit and self.stream.random() < 0.55:
            nested = [self.branch, self.loop, self.loop, self.choice, self.choice, self.choice, self.secret_choice]
            return self.stream.choice(nested)(depth - 1, scope, in_loop)
        if self.may_return and self.stream.random() < 0.15:
            return self.give(scope, "trace % 3 == 0")
        if self.stream.random() < (0.3 if in_loop else 0.03):
            return self.leave(scope, in_loop)
        return self.stream.choice(simple)(scope)

    def mark(self, scope):
        text, value = self.digest(scope)
        self.size += 2
        return [f"trace = (trace * 31 + {text}) % 9973"], lambda w, env: w.mark(value(w, env))

    def change(self, scope):
        text, action = self.filled(*self.stream.choice(CHANGES), 2, scope)
        return [text], action

    def let(self, scope):
        name, type_ = self.fresh("own"), self.stream.choice(["int", "int", "card", "player", "bool", *DECLARED])
        text, value = self.expression(type_, 2, scope)
        scope[name] = type_
        return [f"let {name}: {DECLARED.get(type_, type_)} = {text}"], lambda w, env: env.update({name: value(w, env)})

    def alter(self, scope):
        """Changes a local name, or one of the game's piles, in place."""
        own = {name: type_ for name, type_ in scope.items() if name.startswith("own") and type_ in ("int", *DECLARED)}
        name, type_ = self.stream.choice(list((own or PILES).items()))
        if type_ == "int":
            text, value = self.expression("int", 1, scope)
            return [f"{name} += {text} % 7"], lambda w, env: env.update({name: env[name] + value(w, env) % 7})
        card, (text, value) = self.fresh("x"), self.expression("card", 1, scope)

        def run(w, env):
            home, entry = env if own else w, value(w, env)
            if entry in home[name]:
                home[name] = less(home[name], [entry])
            elif type_ == "set" or len(home[name]) < 5:
                home[name] = joined(type_, home[name], [entry] * (1 + (type_ == "bag")))

        adding = f"add {'2 of ' * (type_ == 'bag')}{card} to {name}"
        otherwise = f"else: {adding}" if type_ == "set" else f"else if count({name}) < 5: {adding}"
        return [f"let {card} = {text}", f"if {card} in {name}: remove {card} from {name}", otherwise], run

    def call(self, scope):
        if not (routine := self.affordable(self.routines)):
            return self.change(scope)
        text, action = self.filled(routine.call, routine.meaning, self.stream.randrange(2), scope)
        return [text], action

    def leave(self, scope, in_loop):
        odds = 2 if in_loop else 5
        text, value = self.expression("int", 1, scope)

        def run(w, env):
            if (w["trace"] + value(w, env)) % odds == 0:
                w.reached.add("break" if in_loop else "end game")
                raise Break if in_loop else EndGame

        return [f"if (trace + {text}) % {odds} == 0 then {'break' if in_loop else 'end game'}"], run

    def give(self, scope, test=""):
        text, value = self.digest(scope)

        def run(w, env):
            if not test or w["trace"] % 3 == 0:
                w.reached |= {"early return"} if test else set()
                raise Return(value(w, env) % 50)

        return [f"if {test} then " * bool(test) + f"return ({text}) % 50"], run

    def chance(self, scope):
        form, name = self.stream.choice(["deal", "shuffle", "roll", "draw", "draw"]), self.fresh("drawn")
        self.size += 4
        if form == "deal":
            text, action = self.filled("if count(deck) >= 2 then deal 2 from deck to {player}.hand", _deal, 0, scope)
            return [text], action
        if form == "shuffle":
            return ["shuffle pile"], lambda w, env: _shuffle(w)
        if form == "roll":
            text, value = self.expression("int", 1, scope)
            scope[name] = "int"

            def roll(w, env):
                w.reached.add("roll")
                env[name] = w.draw("int", range(-1, value(w, env) % 4 + 1))

            return [f"roll {name} from (-1)..({text} % 4)"], roll
        pile = self.stream.choice(list(PILES))
        lines, body = self.block(0, scope | {name: "card"}, 1)

        def draw(w, env):
            if w[pile]:
                w.reached.add("draw")
                env[name] = w[pile][0] if pile == "pile" else w.draw("card", w[pile])
                w[pile] = less(w[pile], [env[name]])
                body(w, env)

        return [f"if any({pile}):", *indented([f"draw {name} from {pile}", *lines])], draw

    def branch(self, depth, scope, in_loop):
        test, holds = self.expression("bool", 2, scope)
        (then, first), (otherwise, second) = (self.block(depth, scope, 1, in_loop) for _ in range(2))
        lines = [f"if {test}:", *indented(then), "else:", *indented(otherwise)]
        return lines, lambda w, env: (first if holds(w, env) else second)(w, env)

    def source(self, scope, types):
        """A type, and a collection of it that is small enough to go through."""
        forms = {
            "int": ("(0..({int} % 3))", lambda w, n: range(n % 3 + 1)),
            "player": ("players", lambda w: range(w.setting.players)),
            "card": self.stream.choice([("{list}", lambda w, s: s), ("{player}.hand", lambda w, p: w["hand", p])]),
        }
        type_ = self.stream.choice(types)
        return type_, *self.filled(*forms[type_], 1, scope)

    def loop(self, depth, scope, _):
        name, (type_, text, entries) = self.fresh("each"), self.source(scope, ["int", "player", "card"])
        lines, body = self.block(depth, scope | {name: type_}, 2, in_loop=True)

        def run(w, env):
            with suppress(Break):
                for entry in entries(w, env):
                    env[name] = entry
                    body(w, env)

        return [f"for {name} in {text}:", *indented(lines)], run

    def arguments(self, scope):
        """For each: its name, its type, its text, and a function that gives its values."""
        found, scope = [], dict(scope)
        for type_ in self.stream.choice([[], ["int"], ["int"], ["card"], ["card"], ["int", "card"], ["player", "int"]]):
            name = self.fresh("arg")
            if type_ == "int":
                form = "({int} % 3 - 1)..({int} % 4)", lambda w, m, n: range(m % 3 - 1, n % 4 + 1)
                text, values = self.filled(*form, 1, scope)
            elif type_ == "card" and not found:
                text, values = self.expression(self.stream.choice(["set", "set", "bag", "list"]), 1, scope)
            else:
                _, text, values = self.source(scope, [type_])
            found.append((name, type_, f"{name} in {text}", values))
            scope[name] = type_
        return found

    def option(self, depth, scope, in_loop):
        name = self.fresh("move")
        if self.stream.random() < 0.2:
            return self.pick_of_several(name, depth, scope, in_loop)
        if self.stream.random() < 0.15:
            return self.ensured(name, scope)
        arguments = self.arguments(scope)
        types = {argument: type_ for argument, type_, _, _ in arguments}
        test, holds = self.expression("bool", 2, scope) if self.stream.random() < 0.5 else ("", lambda w, env: True)

        def moves(w, env):
            rows = [{}] if holds(w, env) else []
            for argument, _, _, values in arguments:
                rows = [row | {argument: value} for row in rows for value in values(w, env | row)]
            return {" ".join([name, *(w.setting.word(types[n], row[n]) for n in row)]): row for row in rows}

        head = f"({', '.join(text for _, _, text, _ in arguments)})" * bool(arguments) + f" if {test}" * bool(test)
        lines, perform = self.option_body(name, types, depth, scope, in_loop)
        return Option([f"{name}{head}:", *lines], moves, _nothing, perform)

    def ensured(self, name, scope):
        argument = self.fresh("arg")
        inner = scope | {argument: "int"}
        lines, body = self.sequence([self.change(inner), self.alter(inner), self.mark(inner)])

        def moves(w, env):
            w.reached.add("ensuring")
            rows = {f"{name} {number}": {argument: number} for number in range(3)}
            return {move: row for move, row in rows.items() if tried(w, env | row, body, lambda w, _: w["trace"] % 3)}

        def perform(w, env, player, row):
            env |= row
            body(w, env)

        head = f"{name}({argument} in 0..2) ensuring trace % 3 != 0:"
        return Option([head, *indented(lines)], moves, _nothing, perform)

    def pick_of_several(self, name, depth, scope, in_loop):
        argument, shape, number = self.fresh("arg"), self.stream.choice(["set", "list"]), self.stream.randint(2, 3)
        text, entries = self.expression(shape, 1, scope)

        def offers(cards):
            return {f"{name} c{card}": {argument: [card]} for card in cards}

        def moves(w, env):
            return offers(cards) if len(cards := entries(w, env)) >= number else {}

        def finish(w, env, player, row):
            w.reached.add("pick of several")
            while len(row[argument]) < number:
                left = offers(less(entries(w, env), row[argument]))
                row[argument] = joined(shape, row[argument], left[w.ask(player, [list(left)])][argument])

        self.size += 6
        lines, perform = self.option_body(name, {argument: shape}, depth, scope, in_loop)
        return Option([f"{name}({argument} in {number} of {text}):", *lines], moves, finish, perform)

    def option_body(self, name, types, depth, scope, in_loop):
        lines, body = self.block(depth, scope | types, 1, in_loop)
        before, after = self.hooked(name, "move", types, chance=0.3)

        def perform(w, env, player, row):
            if before(w, told := row | {"mover": player}):
                return
            env |= {name: told[name] for name in row}
            try:
                body(w, env)
            except (Break, Return):
                after(w, told)
                raise
            after(w, told)

        return indented(lines), perform

    def answer(self, w, player, offered):
        """What to do for the move that the player picks, or None. Each option comes with the names that it sees."""
        groups = [option.moves(w, env) for option, env in offered]
        if not any(groups):
            return None
        move = w.ask(player, [list(group) for group in groups])
        option, env, row = next(
            (*pair, group[move]) for pair, group in zip(offered, groups, strict=True) if move in group
        )
        option.finish(w, env, player, row)
        return lambda: option.perform(w, env, player, row)

    def choice(self, depth, scope, in_loop):
        text, chooser = self.expression("player", 1, scope)
        options = [self.option(depth, scope, in_loop) for _ in range(self.stream.randint(1, 2))]
        title, granted = self.granted_moves()
        otherwise, instead = self.mark(scope)

        def run(w, env):
            player = chooser(w, env)
            chosen = self.answer(w, player, [*product(options, [env]), *granted(w, player)])
            chosen() if chosen else instead(w, env)

        lines = [line for option in options for line in option.lines]
        return [f"{text} chooses{title}:", *indented(lines), "else:", *indented(otherwise)], run

    def secret_choice(self, depth, scope, _):
        name = self.fresh("each")
        forms = [("players", lambda w: range(w.setting.players)), ("[p2, {player}, p1]", lambda w, p: [1, p, 0])]
        text, players = self.filled(*self.stream.choice(forms), 0, scope)
        option = self.option(depth, scope | {name: "player"}, False)
        otherwise, instead = self.mark(scope | {name: "player"})

        def run(w, env):
            answers = [(env[name], self.answer(w, env[name], [(option, env)])) for env[name] in players(w, env)]
            for env[name], chosen in answers:
                w.reached |= {"secret choice"} if chosen else set()
                chosen() if chosen else instead(w, env)

        head = f"each {name} in {text} chooses secretly:"
        return [head, *indented(option.lines), "else:", *indented(otherwise)], run
