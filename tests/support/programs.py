"""Random well-typed rules, each with what it should give, worked out in plain Python."""

from collections import Counter

SMALL, LARGE = 5, 70
ITEMS = {"gem": [f"g{at}" for at in range(SMALL)], "card": [f"c{at}" for at in range(LARGE)]}
WEIGHTS = {"gem": [3, -1, 0, 3, 7], "card": [at * 7 % 11 - 2 for at in range(LARGE)]}
KINDS = "kinds:\n" + "".join(
    f"  {kind}:\n    fields: {{weight: int}}\n    items:\n"
    + "".join(f"      {name}: {{weight: {weight}}}\n" for name, weight in zip(ITEMS[kind], WEIGHTS[kind], strict=True))
    for kind in ITEMS
)
SHAPES = ("set", "bag", "list")


def shaped(shape, entries):
    return list(entries) if shape == "list" else sorted(set(entries) if shape == "set" else entries)


def less(entries, others):
    left, rest = Counter(others), []
    for entry in entries:
        if left[entry]:
            left[entry] -= 1
        else:
            rest.append(entry)
    return rest


class Writer:
    """An expression is its text and a function from the values of names to its value."""

    def __init__(self, stream):
        self.stream = stream
        self.count = 0

    def item(self, kind, scope):
        if names := [name for name, other in scope.items() if other == kind and self.stream.random() < 0.8]:
            name = self.stream.choice(names)
            return name, lambda env: env[name]
        at = self.stream.choice([0, 1, 2, 3, len(ITEMS[kind]) - 1, len(ITEMS[kind]) - 2])
        return ITEMS[kind][at], lambda env: at

    def bound(self, kind, depth, scope):
        """`x in things where test`, as its parts, and a function that gives an environment for each x."""
        self.count += 1
        name, (shape, source, entries) = f"x{self.count}", self.collection(kind, depth, scope)
        scope = scope | {name: kind}
        test, holds = self.truth(depth, scope)
        return (
            shape,
            name,
            f"{name} in ({source}) where {test}",
            scope,
            lambda env: [e for x in entries(env) if holds(e := env | {name: x})],
        )

    def collection(self, kind, depth, scope):
        choice = self.stream.randrange(11 if depth else 3)
        if choice < 2:
            name = f"{kind}_{(shape := self.stream.choice(SHAPES))}"
            return shape, name, lambda env: env[name]
        if choice == 2:
            parts = [self.item(kind, scope) for _ in range(self.stream.randint(1, 3))]
            return "list", f"[{', '.join(text for text, _ in parts)}]", lambda env: [value(env) for _, value in parts]
        if choice in (3, 4, 5):
            shape, name, clause, inner, envs = self.bound(kind, depth - 1, scope)
            if choice < 5:
                return shape, f"[{name} for {clause}]", lambda env: [e[name] for e in envs(env)]
            key, rank = self.number(depth - 1, inner)
            return "list", f"sorted({clause} by {key})", lambda env: [e[name] for e in sorted(envs(env), key=rank)]
        (shape, one, first), (other_shape, other, second) = (self.collection(kind, depth - 1, scope) for _ in range(2))
        if choice == 6:
            joint = shape if shape == other_shape else "list" if "list" in (shape, other_shape) else "bag"
            return joint, f"({one} + {other})", lambda env: shaped(joint, first(env) + second(env))
        if choice == 7:
            return shape, f"({one} - {other})", lambda env: less(first(env), second(env))
        if choice == 8:
            return "list", f"reversed({one})", lambda env: first(env)[::-1]
        if choice == 9:
            return "set", f"distinct({one})", lambda env: shaped("set", first(env))
        return "list", f"first({one}, 2)", lambda env: first(env)[:2]

    def number(self, depth, scope):
        choice, kind = self.stream.randrange(12 if depth else 5), self.stream.choice(list(ITEMS))
        item, which = self.item(kind, scope)
        if choice == 0:
            value = self.stream.randint(0, 9)
            return str(value), lambda env: value
        if choice == 1:
            return (name := self.stream.choice("ab")), lambda env: env[name]
        if choice == 2:
            return f"{item}.weight", lambda env: WEIGHTS[kind][which(env)]
        if choice == 3:
            return f"{kind}_bag[{item}]", lambda env: env[f"{kind}_bag"].count(which(env))
        if choice == 4:
            return f"position({item})", lambda env: which(env) + 1
        if choice == 5:
            _, things, entries = self.collection(kind, depth - 1, scope)
            return f"count({things})", lambda env: len(entries(env))
        if choice in (6, 7):
            _, _, clause, inner, envs = self.bound(kind, depth - 1, scope)
            each, value = self.number(depth - 1, inner)
            if choice == 6:
                return f"sum({each} for {clause})", lambda env: sum(map(value, envs(env)))
            return f"max(-3, [{each} for {clause}])", lambda env: max([-3, *map(value, envs(env))])
        (one, first), (other, second) = (self.number(depth - 1, scope) for _ in range(2))
        if choice == 8:
            test, holds = self.truth(depth - 1, scope)
            return f"({one} if {test} else {other})", lambda env: first(env) if holds(env) else second(env)
        form = self.stream.choice(
            ["({} + {})", "({} - {})", "({} % 9 * {})", "min({}, {})", "({} / (2 * {} + 1))", "({} % (2 * {} - 1))"]
        )
        return form.format(one, other), lambda env: eval(
            form.replace("/", "//").format(f"({first(env)})", f"({second(env)})")
        )

    def truth(self, depth, scope):
        choice, kind, lower = (
            self.stream.randrange(10 if depth else 5),
            self.stream.choice(list(ITEMS)),
            max(0, depth - 1),
        )
        item, which = self.item(kind, scope)
        if choice < 2:
            (one, first), (other, second) = (self.number(lower, scope) for _ in range(2))
            sign = self.stream.choice(["==", "!=", "<", "<=", "<=", ">", ">="])
            return f"{one} {sign} {other}", lambda env: eval(f"{first(env)} {sign} {second(env)}")
        if choice == 2:
            _, things, entries = self.collection(kind, lower, scope)
            return f"{item} in {things}", lambda env: which(env) in entries(env)
        if choice == 3:
            return f"{item}.marked", lambda env: which(env) in env[f"{kind}_marks"]
        if choice == 4:
            other, second = self.item(kind, scope)
            return f"{item} != {other}", lambda env: which(env) != second(env)
        if choice in (5, 6, 7):
            _, name, clause, inner, envs = self.bound(kind, lower, scope)
            if choice < 7:
                test, holds = self.truth(lower, inner)
                return f"{'any' if choice == 5 else 'all'}({test} for {clause})", lambda env: (
                    any if choice == 5 else all
                )(map(holds, envs(env)))
            key, rank = self.number(lower, inner)
            return (
                f"best({clause} by {key}) == {item}",
                lambda env: max(envs(env), key=rank, default={name: -1})[name] == which(env),
            )
        (one, first), (other, second) = (self.truth(lower, scope) for _ in range(2))
        if choice == 8:
            return f"({one} and not ({other}))", lambda env: first(env) and not second(env)
        return f"({one} or {other})", lambda env: first(env) or second(env)

    def statement(self, depth, scope):
        """Its lines, and a function that does it to an environment. Every choice takes its first legal move."""
        choice, kind = self.stream.randrange(9 if depth else 5), self.stream.choice(list(ITEMS))
        item, which = self.item(kind, scope)
        shape, other_shape = self.stream.sample(SHAPES, 2)
        pile, other = f"{kind}_{shape}", f"{kind}_{other_shape}"
        if choice == 0:
            name, (text, value) = self.stream.choice("ab"), self.number(3, scope)
            return [f"{name} = {text} % 1000"], lambda env: env.update({name: value(env) % 1000})
        if choice == 1:
            _, text, entries = self.collection(kind, 2, scope)
            return [f"{pile} = first({text}, 6)"], lambda env: env.update({pile: shaped(shape, entries(env)[:6])})
        if choice == 2:
            line = f"if count({pile}) < 8 then add 2 of {item} to {pile}"
            return [
                line
            ], lambda env: len(env[pile]) < 8 and env.update({pile: shaped(shape, env[pile] + [which(env)] * 2)})
        if choice == 3:
            line = f"if {item} in {pile} and count({other}) < 8 then move {item} from {pile} to {other}"
            return (
                [line],
                lambda env: (
                    which(env) in env[pile]
                    and len(env[other]) < 8
                    and env.update(
                        {pile: less(env[pile], [which(env)]), other: shaped(other_shape, [*env[other], which(env)])}
                    )
                ),
            )
        if choice == 4:
            return [f"{item}.marked = not {item}.marked"], lambda env: env.update(
                {f"{kind}_marks": env[f"{kind}_marks"] ^ {which(env)}}
            )
        if choice == 5:
            (test, holds), (then, first), (otherwise, second) = (
                self.truth(2, scope),
                *(self.block(depth - 1, scope) for _ in range(2)),
            )
            return [f"if {test}:", *then, "else:", *otherwise], lambda env: (first if holds(env) else second)(env)
        _, name, clause, inner, envs = self.bound(kind, 1, scope)
        (lines, body), (test, holds) = self.block(depth - 1, inner), self.truth(1, inner)

        def visit(env):
            entries = [e[name] for e in envs(env)]
            for env[name] in entries if choice < 8 else sorted(entries)[:1]:
                body(env)
                if holds(env):
                    break

        if choice < 8:
            return [f"for {clause}:", *lines, f"  if {test} then break"], visit
        return ["p1 chooses:", f"  take({clause}):", *(f"  {line}" for line in lines), "  pass"], visit

    def block(self, depth, scope, length=2):
        parts = [self.statement(depth, scope) for _ in range(length)]
        return [f"  {line}" for lines, _ in parts for line in lines], lambda env: [action(env) for _, action in parts]


def program(stream):
    """The text of a game, and the state in which it should end."""
    env = {"a": 4, "b": -7}
    state = "state:\n  gem: {marked: bool}\n  card: {marked: bool}\n"
    state += "  game:\n    a: {type: int, start: 4}\n    b: {type: int, start: -7}\n"
    for kind, names in ITEMS.items():
        env[f"{kind}_marks"] = set()
        for shape in SHAPES:
            entries = [stream.choice([0, 1, 2, 3, len(names) - 1, len(names) - 2]) for _ in range(stream.randint(0, 5))]
            env[f"{kind}_{shape}"] = shaped(shape, entries)
            start = f"[{', '.join(names[at] for at in entries)}]"
            state += (
                f'    {kind}_{shape}: {{type: {shape} of {kind}, start: "{start}"{", size: 12" * (shape == "list")}}}\n'
            )
    lines, action = Writer(stream).block(2, {}, length=5)
    action(env)
    expected = {"a": env["a"], "b": env["b"]}
    for kind, names in ITEMS.items():
        for shape in SHAPES:
            listed = [names[at] for at in env[f"{kind}_{shape}"]]
            expected[f"{kind}_{shape}"] = dict(Counter(listed)) if shape == "bag" else listed
    # A set is meant to keep one of each here, as it does in the model.
    lines = [f"{line}  # charon: ignore lost-copies" if " to " in line else line for line in lines]
    return f"players: 1\n{KINDS}{state}result: {{score: a}}\nplay: |\n" + "\n".join(lines) + "\n", expected
