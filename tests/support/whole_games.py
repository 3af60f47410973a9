"""Random whole games, full of calls and powers, each with an oracle that plays it in plain Python."""

from collections import Counter
from contextlib import contextmanager, suppress
from typing import NamedTuple

import yaml

from support.programs import less, shaped
from support.whole_expressions import DECLARED, Routine, noting
from support.whole_statements import PILES, Statements
from support.whole_world import EndGame, Instead, Return, Setting, World


class Holding(NamedTuple):
    """A form of `held_by`, and the state that it reads: which kind has it, its name, its shape and what it holds."""

    name: str
    held_by: str
    state: tuple
    holders: object


def _having(w, tool, players):
    return [player for player in players if player < w.setting.players and tool in w["tools", player]]


def _by_sort(w, tool):
    return [p for p in range(w.setting.players) for card in w["badges", p] if w.setting.sort(card) == tool]


HOLDINGS = [
    *(
        Holding(
            f"a player's {shape}",
            "[p for p in players where self in p.tools]",
            ("player", "tools", shape, "tool"),
            lambda w, tool: _having(w, tool, range(3)),
        )
        for shape in ("set", "bag", "list")
    ),
    *(
        Holding(
            f"the item's {shape}", "self.keepers", ("tool", "keepers", shape, "player"), lambda w, t: w["keepers", t]
        )
        for shape in ("set", "bag", "list", "optional")
    ),
    Holding(
        "a list with a player twice",
        "[p for p in [p2, p1, p2] where self in p.tools]",
        ("player", "tools", "set", "tool"),
        lambda w, tool: _having(w, tool, [1, 0, 1]),
    ),
    Holding(
        "the sort of a card",
        "[p for p in players for c in p.badges where c.sort == self]",
        ("player", "badges", "set", "card"),
        _by_sort,
    ),
]
_ARGUMENTS = ["int", "int", "card", "player", "tool", "spot", "set", "set", "bag", "list"]


class Script(NamedTuple):
    """One game: its steps, the parts of its last snapshot, its scores, and the constructs that it ran."""

    steps: list
    snapshot: dict
    scores: list
    reached: set


class Oracle(NamedTuple):
    players: int
    play: object
    """Gives the `Script` for a seed."""


def _text(lines):
    return "\n".join(lines) + "\n"


def _bound(names, values):
    return dict(zip(names, values, strict=True))


class Maker(Statements):
    """Routines are made in order, each with its powers, and call only those before them."""

    def __init__(self, stream, holding):
        super().__init__(stream, Setting(stream))
        self.holding = holding
        self.sections = {"params": {}, "functions": {}, "procedures": {}, "phases": {}}
        self.items = {
            "tool": [{} for _ in range(self.setting.tools)],
            "card": [
                {"weight": self.setting.weight(at), "sort": f"t{self.setting.sort(at)}"}
                for at in range(self.setting.cards)
            ],
        }
        self.in_power, self.crowds = False, 3
        self.start, self.state = {}, {"game": {}, "player": {}, "tool": {}}

    @contextmanager
    def power(self, allowance):
        """A power's own choices get no powers, or there would be no end to them."""
        outer = self.in_power, self.limit, self.may_return
        self.in_power, self.limit, self.may_return = True, min(self.limit, self.size + allowance), False
        yield
        self.in_power, self.limit, self.may_return = outer

    def some(self, items):
        """The items that get a power. Only a few powers of a game go to a crowd, to keep it small."""
        if len(items) >= 10 and self.crowds and self.stream.random() < 0.7:
            self.crowds -= 1
            return sorted(self.stream.sample(items, self.stream.randint(10, len(items))))
        return sorted(self.stream.sample(items, self.stream.randint(1, 3)))

    def grant(self, kind, item, section, key, text):
        self.items[kind][item].setdefault(section, {})[key] = text

    def effects(self, kind, items, key, scope):
        """Most of a crowd only leave a mark, or hand over a later tool."""
        bodies = {}
        for item in items:
            with self.power(40):
                if self.stream.random() < 2 / len(items):
                    lines, bodies[item] = self.block(1, scope, 1)
                else:
                    handing = [self.hand_over(scope, item + 1)] if self.stream.random() < 0.3 else []
                    lines, bodies[item] = self.sequence([*handing, self.mark({"owner": "player"})])
            if key.startswith("before") and self.stream.random() < 0.4:
                lines, bodies[item] = self.sequence([(lines, bodies[item]), self.interference(scope)])
            self.grant(kind, item, "effects", key, _text(lines))
        return bodies

    def interference(self, scope):
        """Changes an argument, or cancels."""
        numbers = [name for name, type_ in scope.items() if type_ == "int" and name != "depth"]
        if numbers and self.stream.random() < 0.7:

            def change(w, env):
                w.reached.add("changed argument")
                env[numbers[0]] = (env[numbers[0]] + 3) % 20

            return [f"{numbers[0]} = ({numbers[0]} + 3) % 20"], change
        (line,), mark = self.mark(scope)

        def cancel(w, env):
            if w["trace"] % 5 == 0:
                w.reached.add("instead")
                mark(w, env)
                raise Instead

        return [f"if trace % 5 == 0: instead: {line}"], cancel

    def hooked(self, name, role, types, chance):
        """What runs before, and what runs after. Each changes the arguments in place, and tells whether it cancels."""
        scope = {"owner": "player"} | ({"mover": "player"} if role == "move" else {}) | types
        head = f"{name}({', '.join(types)})" if types else name

        def hook(when):
            wanted = not self.in_power and self.stream.random() < chance
            bodies = self.effects("tool", self.some(self.setting.named["tool"]) * wanted, f"{when} {head}", scope)

            def run(w, env):
                at_first = {tool: self.holding.holders(w, tool) for tool in bodies}
                for tool, body in bodies.items():
                    holders = self.holding.holders(w, tool)
                    w.reached |= {"holders changed by an earlier effect"} if holders != at_first[tool] else set()
                    for owner in holders:
                        w.reached |= {f"{when} a {role}", f"held by {self.holding.name}", f"hooks on {_amount(bodies)}"}
                        try:
                            body(w, own := env | {"owner": owner})
                        except Instead:
                            return True
                        env |= {name: own[name] for name in types}
                return False

            return run

        return hook("before"), hook("after")

    def granted_moves(self):
        if self.in_power or self.stream.random() < 0.6:
            return "", lambda w, player: []
        title, options = self.fresh("turn"), {}
        for tool in sorted(self.stream.sample(self.setting.named["tool"], 2)):
            with self.power(20):
                options[tool] = self.option(0, {"owner": "player"}, False)
            options[tool] = options[tool]._replace(perform=noting("moves", options[tool].perform))
            self.grant("tool", tool, "moves", title, _text(options[tool].lines))
        return f" as {title}", lambda w, player: [
            (option, {"owner": player}) for tool, option in options.items() if player in self.holding.holders(w, tool)
        ]

    def hand_over(self, scope, tool=None):
        """Gives a tool to a player, or takes it away."""
        kind, field, shape, element = self.holding.state
        parts = {"player": self.atom("player", scope)}
        if tool is None:
            parts |= {type_: self.atom(type_, scope) for type_ in ("tool", "card")}
        else:
            tool %= self.setting.tools
            card = tool % self.setting.cards
            parts |= {"tool": (f"t{tool}", lambda w, env: tool), "card": (f"c{card}", lambda w, env: card)}
        (holder, whose), (entry, which) = parts[kind], parts[element]
        place = f"{holder}.{field}"
        self.size += 3

        def run(w, env):
            key, value = (field, whose(w, env)), which(w, env)
            if value in w[key]:
                w[key] = less(w[key], [value])
            else:
                w[key] = [value] if shape == "optional" else shaped(shape, [*w[key], value])

        if shape == "optional":
            return [f"{place} = none if {place} == {entry} else {entry}"], run
        return [f"if {entry} in {place}: remove {entry} from {place}", f"else: add {entry} to {place}"], run

    def modified(self, name):
        """A function that takes a value through the chain of modifiers, for one player."""
        chain = {}
        for tool in self.some(self.setting.named["tool"]):
            with self.power(10):
                text, chain[tool] = self.expression("int", int(self.stream.random() < 0.2), {"owner": "player"})
            self.grant("tool", tool, "modifies", name, f"(value * 2 + {text}) % 101")
            self.size += 2

        def through(w, player, value):
            for tool, term in chain.items():
                for _ in range(self.holding.holders(w, tool).count(player)):
                    w.reached.add(f"modifiers on {_amount(chain)}")
                    value = (value * 2 + term(w, {"owner": player})) % 101
            return value

        return through

    def signature(self, prefix, types):
        """Its name, its scope, how it is declared and how it is called."""
        name, scope = self.fresh(prefix), {self.fresh("given"): type_ for type_ in types}
        declared = ", ".join(f"{DECLARED.get(type_, type_)} {given}" for given, type_ in scope.items())
        return name, scope, f"{name}({declared})", f"{name}({', '.join(f'{{{type_}}}' for type_ in types)})"

    def parameter(self):
        self.size, self.limit = 0, 60
        self.sections["params"]["wage"] = 2
        through = self.modified("wage")
        self.functions["int"].append(Routine("{player}.wage", lambda w, player: through(w, player, 2), self.size))

    def function(self, type_, is_modified=False):
        self.size, self.limit = 0, 30
        types = ["player"] * is_modified + self.stream.choices(_ARGUMENTS, k=self.stream.randint(1, 2))
        name, given, head, call = self.signature("function", types)
        scope = dict(given)
        lines, prepare = self.let(scope)
        text, value = self.expression(type_, 2, scope)
        extra, digest = self.digest(scope)
        has_a_loop = self.stream.random() < 0.5
        if has_a_loop:
            early, first = self.expression(type_, 0, scope)
            early = f"({early}) % 100" if type_ == "int" else early
            lines += ["let turns = a % 4", "while turns > 0:", "  turns -= 1", f"  if turns == 2 then return {early}"]
        self.sections["functions"][head] = _text([*lines, f"({text} + {extra}) % 100" if type_ == "int" else text])
        through = self.modified(name) if is_modified else lambda w, player, value: value

        def meaning(w, *values):
            w.reached.add(f"function giving {type_}")
            prepare(w, env := _bound(given, values))
            if has_a_loop and w["a"] % 4 == 3:
                w.reached.add("return in a function")
                return through(w, values[0], first(w, env) % 100) if type_ == "int" else first(w, env)
            return through(w, values[0], (value(w, env) + digest(w, env)) % 100) if type_ == "int" else value(w, env)

        self.functions[type_].append(Routine(call, meaning, self.size))

    def trial(self):
        """A procedure that `would` can try."""
        self.size, self.limit = 0, 20
        _, scope, head, call = self.signature("trial", ["int", "card"])
        lines, body = self.sequence([self.change(scope), self.change(scope), self.alter({}), self.hand_over(scope)])
        self.sections["procedures"][head] = _text(lines)
        self.trials.append(Routine(call, lambda w, *values: body(w, _bound(scope, values)), 8))

    def procedure(self):
        """It gives a number, and may call itself until its `depth` is used up."""
        self.size, self.limit = 0, 110
        name, scope, head, call = self.signature(
            "procedure", self.stream.choices(_ARGUMENTS, k=self.stream.randint(1, 3))
        )
        is_chained, self.may_return = self.stream.random() < 0.5, True
        inner = scope | {"depth": "int"}
        parts = [self.statement(depth, inner, False) for depth in (0, 1, 2)]

        def meaning(w, *values):
            steps, given = len(w.steps), 0
            if before(w, env := _bound([*scope, "depth"], values)):
                return given
            try:
                body(w, dict(env))
            except EndGame:
                w.reached.add("end game in a procedure")
                raise
            except Return as leaving:
                (given,) = leaving.args
            after(w, env)
            w.reached |= {f"procedure given {type_}" for type_ in scope.values()}
            w.reached |= {"procedure that waits"} if len(w.steps) > steps else set()
            return given

        if is_chained:
            text, arguments = self.filled(f"b = {call[:-1]}, depth - 1)", lambda w, *values: values, 1, inner)

            def go_deeper(w, env):
                if env["depth"] > 0:
                    w.reached.add("chain")
                    w["b"] = meaning(w, *arguments(w, env), env["depth"] - 1)

            parts.append(([f"if depth > 0: {text}"], go_deeper))
        # An argument is a copy, so it must outlast a change to the pile that it came from.
        lines, body = self.sequence([self.alter({}), *parts, self.mark(scope), self.mark(inner), self.give(inner)])
        self.sections["procedures"][f"{head[:-1]}, int depth)"] = _text(["if depth < 0 then return 0", *lines])
        self.may_return = False
        before, after = self.hooked(name, "procedure", scope | {"depth": "int"}, chance=0.35)
        outermost = Routine(
            f"b = {call[:-1]}, 2)",
            lambda w, *values: w.state.update(b=meaning(w, *values, 2)),
            self.size * (1 + is_chained),
        )
        self.routines.append(outermost)

    def event(self):
        self.size, self.limit = 0, 80
        name, kind = self.fresh("event"), self.stream.choice(["card", "tool"])
        items = self.setting.named[kind]
        items = sorted({*items, *range(min(20, self.setting.cards))}) if kind == "card" else items
        self.crowds += 1  # or the powers made before it would have left it none
        bodies = self.effects(kind, self.some(items), f"on {name}", {"owner": "player"})

        def meaning(w, item, owner):
            if item in bodies:
                w.reached.add(f"event on {_amount(bodies)}")
                bodies[item](w, {"owner": owner})

        def for_each(w, owner):
            for item in range(len(self.items[kind])):
                meaning(w, item, owner)

        self.routines.append(Routine(f"trigger {name} on {{{kind}}} for {{player}}", meaning, self.size))
        self.sections["procedures"][f"all_{name}(player who)"] = f"for it in {kind}: trigger {name} on it for who"
        self.routines.append(Routine(f"all_{name}({{player}})", for_each, self.size))

    def staged(self, name, role, body):
        before, after = self.hooked(name, role, {}, chance=0.3)

        def meaning(w):
            w.reached.add(role)
            w.phase.append(name.split(".")[-1])
            if not before(w, {}):
                body(w, {})
                after(w, {})
            w.phase.pop()

        return meaning

    def phase(self):
        name, steps, size = self.fresh("phase"), [], 0
        self.sections["phases"][name] = {}
        for _ in range(2):
            self.size, self.limit = 0, 90
            step, (lines, body) = self.fresh("step"), self.block(1, {})
            self.sections["phases"][name][step] = _text(lines)
            steps.append(Routine(f"run {name}.{step}", self.staged(f"{name}.{step}", "step", body), self.size))
            size += self.size
        self.size = size
        whole = self.staged(name, "phase", lambda w, env: [step.meaning(w) for step in steps])
        self.routines += [steps[0], Routine(f"run {name}", whole, self.size)]

    def play(self):
        """Two rounds that call every routine, and then some of them again."""
        scope, parts = {"round": "int", "seat": "player"}, []
        for routine in self.stream.sample(self.routines, len(self.routines)):
            self.size, self.limit = 0, 10
            text, action = self.filled(routine.call, routine.meaning, 1, scope)
            parts.append(([text], action))
        self.size, self.limit = 0, 200
        lines, body = self.sequence([*parts, self.choice(0, scope, False), self.block(2, scope, 3)])

        def run(w):
            for number in (1, 2):
                body(w, {"round": number, "seat": number - 1})

        head = ["for round in 1..2:", "  let seat = p1 if round == 1 else p2"]
        return _text([*head, *(f"  {line}" for line in lines)]), run

    def declare(self, kind, name, shape, element, start):
        """`shape` is None for a single value. Every holder starts alike."""
        words = [self.setting.word(element, value) for value in start] if shape else self.setting.word(element, start)
        entry = {"type": f"{shape} {element}" if shape == "optional" else f"{shape} of {element}" if shape else element}
        entry["start"] = words[0] if shape == "optional" else f"[{', '.join(words)}]" if shape else words
        self.state[kind][name] = entry | ({"size": 60} if shape == "list" else {}), shape, element
        keys = [name] if kind == "game" else [(name, holder) for holder in self.setting.named[kind]]
        self.start |= dict.fromkeys(keys, shaped(shape, start) if shape else start)

    def declare_all(self):
        named, stream = self.setting.named, self.stream
        for name in ("a", "b", "trace"):
            self.declare("game", name, None, "int", stream.randrange(10))
        for name, shape in PILES.items():
            cards = range(self.setting.cards) if name == "deck" else stream.choices(named["card"], k=4)
            self.declare("game", name, shape, "card", shaped(shape, cards))
        self.declare("game", "pawn", None, "spot", stream.choice(named["spot"]))
        self.declare("game", "land", "set", "spot", stream.sample(named["spot"], 4))
        self.declare("player", "coins", None, "int", 0)
        self.declare("player", "hand", "set", "card", stream.sample(named["card"], 2))
        self.start |= {("marks", player, tool): 0 for player in named["player"] for tool in named["tool"]}
        self.declare("tool", "wear", None, "int", 1)
        kind, field, shape, element = self.holding.state
        pool = range(min(self.setting.cards, 45)) if element == "card" else named[element]
        held = stream.choices(pool, k=1 if shape == "optional" else len(pool))
        self.declare(kind, field, shape, element, shaped(shape, held))

    def snapshot(self, w):
        def shown(value, shape, element):
            if not shape:
                return value if element == "int" else self.setting.word(element, value)
            words = [self.setting.word(element, entry) for entry in value]
            return dict(Counter(words)) if shape == "bag" else next(iter(words), None) if shape == "optional" else words

        def state_of(kind, holder=None):
            fields = self.state[kind].items()
            return {name: shown(w[name if holder is None else (name, holder)], *rest) for name, (_, *rest) in fields}

        return {
            "game": state_of("game"),
            "players": [
                state_of("player", player)
                | {"marks": {f"t{t}": w["marks", player, t] for t in self.setting.named["tool"]}}
                for player in self.setting.named["player"]
            ],
            "items": {"tool": {f"t{tool}": state_of("tool", tool) for tool in self.setting.named["tool"]}},
        }

    def text(self, play, score):
        tools, cards = ({f"{kind[0]}{at}": item for at, item in enumerate(self.items[kind])} for kind in self.items)
        rules = {
            "players": self.setting.players,
            "kinds": {
                "tool": {"held_by": self.holding.held_by, "items": tools},
                "card": {"fields": {"weight": "int", "sort": "tool"}, "items": cards},
            },
            "board": {"spot": yaml.safe_load(self.setting.board.text)},
            "state": {kind: {name: field[0] for name, field in fields.items()} for kind, fields in self.state.items()},
            **self.sections,
            "play": play,
            "result": {"score": score},
        }
        rules["state"]["player"]["marks"] = {"type": "int", "for_each": "tool"}
        return yaml.dump(rules, Dumper=_Dumper, sort_keys=False, width=10_000)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def _amount(items):
    return "many" if len(items) >= 10 else "few"


def whole_game(stream, holding=None):
    """The text of a game, and its oracle. Its tools are held in one of the `HOLDINGS`: any, unless one is given."""
    maker = Maker(stream, holding or stream.choice(HOLDINGS))
    setting = maker.setting
    maker.declare_all()
    maker.trial()
    maker.parameter()
    for type_ in stream.sample(["int", "bool", "card", "set", "list"], 5):
        maker.function(type_)
    maker.function("int", is_modified=True)
    for make in stream.sample([maker.procedure] * 3 + [maker.event, maker.phase], 5):
        make()
    play, run = maker.play()
    function = stream.choice(maker.functions["int"])
    maker.size, maker.limit = 0, 10
    text, score = maker.filled(function.call, function.meaning, 1, {"player": "player"})

    def script(seed):
        w = World(setting, maker.start, seed)
        with suppress(EndGame):
            run(w)
        scores = [w["coins", player] + score(w, {"player": player}) for player in range(setting.players)]
        facts = {f"{setting.cards} cards", f"{setting.players} players", setting.board.shape}
        return Script(w.steps, maker.snapshot(w), scores, w.reached | facts)

    return maker.text(play, f"player.coins + {text}"), Oracle(setting.players, script)
