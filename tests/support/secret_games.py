"""Random rules in which secrets steer branches, loops, calls and powers."""

from itertools import count

HEAD = """
params: {bonus: 0}
kinds:
  card:
    held_by: "[p for p in players where self in p.hand]"
    fields: {worth: int}
    items:
"""
STATE = """
state:
  game:
    asked: int
    a: {type: int, seen_by: nobody}
    b: {type: int, seen_by: nobody}
    deck: {type: set of card, start: card, seen_by: nobody}
  player: {coins: int, hand: {type: set of card, seen_by: owner}}
phases:
  aside: skip
functions:
  total(set of card cards): sum(c.worth for c in cards)
  flipped(int n): 1 - min(n, 1)
  strength(player p): total(p.hand) + flipped(a)
  holds(player p, card c): c in p.hand
procedures:
  keep(int n): b = min(n, 1)
  toss(int n): roll a from 0..min(n, 1)
  visit(int n): if n > 0 then run aside
  insist(int n): need n > 0
  refill(player p): if any(deck) then deal 1 from deck to p.hand
"""
SIMPLE = [
    *(f"roll {name} from 0..1" for name in "abx"),
    "x += 1",
    "y += 1",
    "y = x",
    "y = sum(c.worth for c in p2.hand)",
    "run aside",
    "trigger played on first(p2.hand) for p2",
    "if any(deck) then deal 1 from deck to p2.hand",
    "for c in p2.hand: roll x from 0..c.worth",
    "y = total(p2.hand)",
    "y = total(card)",
    "x = flipped(x)",
    "y = strength(p2)",
    "y = p2.bonus",
    "refill(p2)",
    "once per aside: y += 1",
    "once per game: run aside",
    "try: insist(a); run aside",
    "at end of aside: b = min(x, 1)",
    "until start of aside: b = 1",
    *(f"{name}({argument})" for name in ("keep", "toss", "visit") for argument in ("1", "x", "a")),
]
CONDITIONS = [
    *("a == 1", "b == 1", "a == b", "x > 0", "player_count == 2", "mid in p2.hand", "p1.coins == 0"),
    *("holds(p2, high)", "flipped(x) == 1", "flipped(0) == 1", "p2.bonus > 0"),
]
QUESTIONS = [
    ["p1 chooses:", "  answer_N"],
    ["p2 chooses:", "  answer_N(secret n in 0..1): x = n"],
    ["p2 chooses:", "  answer_N(secret n in 0..1): if n == 1 then run aside"],
    ["p2 chooses:", "  answer_N(secret n in 0..1): visit(n)"],
    ["p2 chooses:", "  answer_N(secret c in card): x = c.worth", "  pass_N"],
    ["p2 chooses:", "  answer_N(secret c in card): trigger played on c for p2"],
    ["p2 chooses:", "  answer_N(secret cs in 2 of card): y = total(cs)"],
    ["p2 may: insist(count(c in p2.hand where c.worth > 0)); x = 1", "if not did then run aside"],
    ["each p in players chooses secretly:", "  answer_N(secret n in 0..1): y += n"],
]
ARGUMENTS = ["0", "1", "a", "x", "flipped(b)", "total(p2.hand)"]
# Each card's choice of what to do when it is played. A hook calls nothing that has hooks, so that nothing recurses.
PLAYED = {
    "low": ["a = 0", "keep(a)", "'at end of aside: a = 0'"],
    "mid": ["roll b from 0..1", "toss(1)", "'once per game: run aside'"],
    "high": ["skip", "visit(b)"],
}
HOOKS = ["a = 1 - a", "roll b from 0..1", "run aside", "if a == 1 then run aside", "'once per game: run aside'"]
PROCEDURES, MOST_QUESTIONS = 2, 2
DIGITS = {"round_1": 1, "round_2": 10, "site": 10_000}


def cards(stream):
    lines = []
    for worth, (name, played) in enumerate(PLAYED.items()):
        lines += [f"{name}:", f"  worth: {worth}", "  effects:", f"    on played: {stream.choice(played)}"]
        for routine in stream.sample(["keep", "refill", *(f"routine_{at}" for at in range(PROCEDURES))], 2):
            if stream.random() < 0.4:
                lines += [f"    {stream.choice(['before', 'after'])} {routine}: {stream.choice(HOOKS)}"]
        if stream.random() < 0.4:
            lines += [f"  modifies: {{{stream.choice(['bonus', 'strength'])}: value + 1}}"]
    return "".join(f"      {line}\n" for line in lines)


def indented(lines):
    return [f"  {line}" for line in lines]


def rules(stream):
    numbers, procedures = count(1), []

    def call(name, path):
        """`site` tells a procedure where it was called from, and in which round of each loop there."""
        site = " + ".join([f"{next(numbers)}00", *(f"{DIGITS[name]} * {name}" for name in path)])
        return f"{name}({site}, {stream.choice(ARGUMENTS)})"

    def block(depth, path):
        lines = []
        for _ in range(stream.randint(1, 2 if "site" in path else 3)):
            condition, form = stream.choice(CONDITIONS), stream.randrange(10 if depth else 6)
            if form == 0:
                # Everyone sees which question is asked, and by what path it was reached, so the history is told.
                number = str(next(numbers))
                asking = [f"show {name}" for name in (number, *path)]
                asking += [line.replace("N", number) for line in stream.choice(QUESTIONS)]
                # Samples are slow to find for a long history, so only the first few questions are asked.
                lines += [f"if asked < {MOST_QUESTIONS}:", *indented(["asked += 1", *asking])]
            elif form == 1 and path:
                ways = ["end game"] if path == ["site"] else ["break", "break", "end game"]
                lines += [f"if {condition} then {stream.choice(ways)}"]
            elif form == 2 and procedures:
                lines += [call(stream.choice(procedures), path)]
            elif form < 6:
                lines += [stream.choice(SIMPLE)]
            elif form < 8:
                lines += [f"if {condition}:", *block(depth - 1, path)]
                lines += ["else:", *block(depth - 1, path)] if form == 7 else []
            else:
                name, last = f"round_{depth}", stream.choice(["2", "a", "1 + b"])
                lines += [f"for {name} in 1..{last}:", *block(depth - 1, [*path, name])]
        return indented(lines)

    text = HEAD + cards(stream) + STATE
    for at in range(PROCEDURES):
        body = ["  let x = given", "  let y = 0", *block(1, ["site"]), "  if x + y > 1 then run aside"]
        text += f"  routine_{at}(int site, int given): |\n" + "".join(f"  {line}\n" for line in body)
        procedures.append(f"routine_{at}")
    # One procedure is called both openly and under a secret: neither call may be judged by the other.
    shared = stream.choice(procedures)
    both = stream.sample([call(shared, []), f"if {stream.choice(CONDITIONS[:3])} then {call(shared, [])}"], 2)
    start = ["deal 1 from deck to p2.hand", "roll a from 0..1", "roll b from 0..1", "let x = 0", "let y = 0"]
    end = ["p1 chooses:", "  stop: p1.coins = 100 * x + y", "trigger played on mid for p1"]
    first, second = stream.sample([block(2, []), indented(both)], 2)
    play = [*indented(start), *first, *second, *indented(end)]
    return f"{text}play: |\n" + "\n".join(play)
