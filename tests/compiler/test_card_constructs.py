"""What cards say: optional deeds, limits, and effects that wait or last. On both engines, written out and called."""

import pytest
from support import ROOT, after, checking, game_of, game_of_calls, mistakes, write

import charon


@pytest.fixture(params=[(game_of, "python"), (game_of_calls, "python"), (game_of_calls, "native")])
def make(request):
    maker, engine = request.param
    return lambda text, players=None: checking(maker(text, players, engine))


def coins(state):
    return [player["coins"] for player in state.snapshot()["players"]]


def rules(play, items="{oven: {}}", turn="skip", kind="", held_by="[p for p in players where self in p.cards]"):
    lines = "".join(f"\n          {line}" for line in play.strip("\n").split("\n"))
    return f"""
        kinds:
          good: {{items: [wood, clay]}}
          card: {{held_by: "{held_by}", items: {items}, {kind}}}
        state:
          game: {{current: {{type: player, start: p1}}, pile: list of good}}
          player: {{coins: int, goods: bag of good, cards: set of card, marks: set of good, is_out: bool}}
          card: {{rings: int, model: optional card}}
        phases:
          turn: "{turn}"
        procedures:
          pay(player p, int n): need p.coins >= n; p.coins -= n
          pay_twice(player p, int n): pay(p, n); pay(p, n); return 7
          earn(player p, int n): p.coins += n
          smash(card c): "for p in players: p.cards = p.cards - [c]"
          give_up(player p): |
            p chooses:
              drop(g in p.goods): remove g from p.goods
        play: |{lines}
    """


@pytest.mark.parametrize(
    ("deed", "is_possible"),
    [
        ("pay(p1, 3)", True),
        ("pay(p1, 4)", False),
        ("pay_twice(p1, 2)", False),
        ("earn(p1, 1); pay_twice(p1, 2)", True),
        ("remove 2 of wood from p1.goods", True),
        ("remove wood from p1.goods; remove 2 of wood from p1.goods", False),
        ("move [wood, clay] from p1.goods to p2.goods", False),
        ("p1.coins += 1; draw g from pile", False),
        ("give_up(p2)", False),
        ("if p1.coins > 5 then earn(p2, 1)", False),
        ("need (p1.coins > 5 or any(p1.goods))", True),
        ("try: pay(p1, 9)", False),
        ("repeat 2: try: pay(p1, 9)", False),
        ("for p in players: try: pay(p, 3)", True),
    ],
)
def test_a_deed_is_done_whole_or_not_at_all(make, deed, is_possible):
    game = make(rules(f"p1.coins = 3; add 2 of wood to p1.goods\ntry: {deed}\nif did then p2.is_out = true"))
    first, second = game.start(1).snapshot()["players"]
    assert second["is_out"] == is_possible
    assert is_possible or (first["coins"], first["goods"]) == (3, {"wood": 2})


def test_a_player_may_decline_and_is_not_asked_in_vain(make):
    effect = r"owner may: pay(owner, 2)\nif did then earn(p2, 5) else earn(p2, 1)"
    oven = f'{{oven: {{effects: {{on used: "{effect}"}}}}}}'
    game = make(rules("p1.coins = 3\nrepeat 2: trigger used on oven for p1", oven))
    assert game.start(1).legal_moves() == ["accept oven", "decline"]
    assert after(game, "accept oven").over
    assert coins(after(game, "accept oven")) == [1, 6]
    assert coins(after(game, "decline", "decline")) == [3, 2]


def test_what_a_deed_sets_off_is_no_reason_to_ask_in_vain(make):
    oven = '{oven: {effects: {after pay: "once per game: earn(p2, 1)"}}}'
    assert make(rules("p1 may: repeat 2: try: pay(p1, 1)", oven)).start(1).over


def test_a_need_after_a_decision_stops_the_deed(make):
    game = make(rules("add wood to p1.goods\np1 may: give_up(p1); pay(p1, 1); earn(p2, 9)\nif not did: earn(p2, 1)"))
    assert coins(after(game, "accept", "drop wood")) == [0, 1]


def test_a_need_ends_an_effect_and_is_an_error_in_the_rules_own_course(make):
    oven = '{oven: {effects: {on used: "earn(p2, 1); pay(owner, 1); earn(p2, 10)"}}}'
    assert coins(make(rules("trigger used on oven for p1; earn(p2, 100)", oven)).start(1)) == [0, 101]
    with pytest.raises(charon.RulesError, match="`pay` needs something that is lacking"):
        make(rules("pay(p1, 1)")).start(1)


def test_a_trial_counts_a_discount_and_sets_nothing_off(make):
    oven = '{oven: {effects: {"before pay(p, n)": n -= 1, after pay: "roll d from 5..5; earn(p2, d)"}}}'
    game = make(rules("add oven to p1.cards; p1.coins = 1\ntry: pay(p1, 2)\ntry: pay(p1, 2)", oven))
    assert coins(game.start(1)) == [0, 5]


def test_did_tells_of_the_nearest_statement_with_a_deed(make):
    play = "p1.coins = 1\nrepeat 3:\n  if p1.coins > 0:\n    try: pay(p1, 1)\n  if did then earn(p2, 1)"
    assert coins(make(rules(play)).start(1)) == [0, 1]


@pytest.mark.parametrize(
    ("effect", "gains"),
    [
        ("once per turn: owner.goods[wood] += 1", 2),
        ("up to 2 times per turn: owner.goods[wood] += 1", 4),
        ("once per game: owner.goods[wood] += 1", 1),
        ("once per turn: if n == 3 then owner.goods[wood] += n", 6),
        ("once per turn: try: need n == 2; owner.goods[wood] += n", 4),
        ("once per turn: owner.goods[wood] += 1; earn(p, 0)", 2),
    ],
)
@pytest.mark.parametrize("kind", ["", "pieces: true"])
def test_a_limit_counts_what_was_done_for_each_owner(make, effect, gains, kind):
    oven = f'{{oven: {{effects: {{"after earn(p, n)": "{effect}"}}}}}}'
    play = "for p in players: p.cards = card\nrepeat 2: run turn"
    state = make(rules(play, oven, "for n in 1..3: earn(p1, n)", kind)).start(1)
    assert [player["goods"] for player in state.snapshot()["players"]] == [{"wood": gains}] * 2


@pytest.mark.parametrize("kind", ["", "pieces: true"])
def test_each_copy_has_its_own_uses(kind):
    oven = '{oven: {copies: 2, effects: {after earn: "once per game: owner.coins += 10"}}}'
    held_by = "[p1]" if kind else "[p1, p1]"
    assert coins(game_of(rules("repeat 3: earn(p2, 1)", oven, kind=kind, held_by=held_by)).start(1)) == [20, 3]


def test_to_decline_uses_nothing_up(make):
    game = make(rules("repeat 3:\n  once per game:\n    p1 may: earn(p1, 1)\n    if did then earn(p2, 1)"))
    assert (state := after(game, "decline", "accept")).over
    assert coins(state) == [1, 1]


def test_a_move_that_starts_with_a_limit_is_legal_only_within_it(make):
    options = ["rest: once per game for p1: skip", "buy(n in 1..4): try: pay(p1, n)", "stop: break"]
    play = "\n    ".join(["p1.coins = 3\nloop:\n  p1 chooses:", *options])
    assert after(make(rules(play)), "rest", "buy 1").legal_moves() == ["buy 1", "buy 2", "stop"]


def test_what_waits_keeps_its_values_and_its_order(make):
    turn = "for n in 1..3: at end of turn: current.coins = 10 * current.coins + n"
    assert coins(make(rules("run turn\ncurrent = p2; run turn; run turn", turn=turn)).start(1)) == [123, 123123]


def test_an_effect_waits_for_its_owners_next_turn(make):
    oven = '{oven: {effects: {on used: "at start of turn if current == owner: owner may: earn(owner, 1)"}}}'
    play = "trigger used on oven for p2\nrepeat 2: for current in players: run turn"
    state = make(rules(play, oven, "current.coins = 2 * current.coins")).start(1)
    assert (state.player, state.legal_moves()) == (1, ["accept oven", "decline"])
    state.apply("accept oven")
    assert (state.over, coins(state)) == (True, [0, 4])


@pytest.mark.parametrize(
    ("change", "meanwhile", "holds"),
    [
        ("earn(p1, 5)", "need p1.coins == 7; earn(p1, 1)", "p1.coins == 3"),
        ("p1.coins = 9; p1.coins = 0", "need p1.coins == 0", "p1.coins == 2"),
        ("earn(p1, 5)", "p1.coins = 0", "p1.coins == 0"),
        ("add [wood, clay] to p1.marks", "need clay in p1.marks", "p1.marks == [wood]"),
        ("p1.marks = []", "need not any(p1.marks)", "p1.marks == [wood]"),
        ("p1.goods[clay] += 2", "remove clay from p1.goods", "p1.goods == [wood]"),
        ("move wood from p1.goods to p2.goods", "need wood in p2.goods", "p1.goods == [wood] and not any(p2.goods)"),
        ("move wood from p1.goods to p2.goods", "remove wood from p2.goods", "not any(p1.goods + p2.goods)"),
        ("p2.is_out = true; oven.model = oven", "need p2.is_out", "not p2.is_out and oven.model == none"),
        ("until end of turn: earn(p1, 5)", "need p1.coins == 7", "p1.coins == 2"),
    ],
)
def test_what_lasts_is_undone(make, change, meanwhile, holds):
    start = "p1.coins = 2; add wood to p1.marks; add wood to p1.goods"
    play = f"{start}\nuntil end of turn: {change}\n{meanwhile}\nrun turn\np2.coins = 1 if {holds} else 0"
    assert coins(make(rules(play)).start(1))[1] == 1


def test_a_change_lasts_until_a_players_next_turn(make):
    play = "for p in players: until start of turn if current == p: earn(p, 5)\ncurrent = p2; run turn"
    assert coins(make(rules(play)).start(1)) == [5, 0]


def test_a_replacement_can_do_the_thing_itself(make):
    oven = '{oven: {effects: {"before earn(p, n)": "if p == owner: instead once: earn(p, n); earn(p, 10 * n)"}}}'
    assert coins(make(rules("add oven to p1.cards; earn(p1, 1); earn(p1, 2)", oven)).start(1)) == [33, 0]


@pytest.mark.parametrize(
    ("play", "words"),
    [
        ("once per round: skip", "no phase, step or procedure is called `round`"),
        ("at end of game: skip", "nothing can wait"),
        ("let kept = p1.goods\nat end of turn: add kept to p2.goods", "`kept` is a collection"),
        ("until end of turn: draw g from pile", "cannot be undone"),
        ("earn(p1, 1)\nif did then skip", "nothing is called `did`"),
    ],
)
def test_mistakes(play, words):
    assert [words in found.message for found in mistakes(rules(play)) if found.severity == "error"] == [True]


@pytest.mark.parametrize("word", ["may", "need", "try", "up", "until", "per", "times", "start", "once", "at", "did"])
def test_the_new_words_can_still_be_names(word):
    text = f"""
        state: {{game: {{{word}: int}}, player: {{coins: int}}}}
        procedures:
          {word}(int n): |
            {word} += n
            if {word} > 0 then return {word}
            return 0
        play: |
          {word} = 1
          {word} (2)
          p1.coins = {word}({word})
    """
    assert coins(game_of(text).start(1)) == [6, 0]


@pytest.mark.parametrize("kind", ["", "pieces: true"])
def test_an_item_has_its_own_formula_whoever_holds_it(make, kind):
    text = f"""
        kinds:
          card:
            {kind}
            items:
              hut: {{}}
              kiln: {{modifies: {{own allowed: owner.coins >= 3, own worth: value + 10}}}}
              hall: {{modifies: {{"own allowed(q, c)": q == p2 and c == self, own worth: 100}}}}
        functions:
          allowed(player p, card c): true
          worth(card c): 1
        play: |
          p1.coins = 3
          for p in players: p.coins = sum(worth(c) for c in card where allowed(p, c))
    """
    assert coins(make(text).start(1)) == [12, 101]


def test_an_own_effect_runs_for_those_who_held_the_item(make):
    urn = "{effects: {after own smash: owner.coins += 5, after own sell: owner.coins += 100}}"
    items = f"{{urn: {urn}, wall: {{effects: {{before own smash: 'instead: owner.coins += 1'}}}}, hut: {{}}}}"
    play = "p2.cards = card\nfor c in card + [urn]: smash(c)\nadd urn to p1.cards"
    play += "\np1 chooses:\n  sell(c in card): p1.cards = []"
    assert coins(after(make(rules(play, items)), "sell urn")) == [100, 6]
    assert coins(after(make(rules(play, items)), "sell hut")) == [0, 6]


def test_an_item_that_is_like_another_has_its_powers(make):
    text = """
        params: {wage: 1}
        kinds:
          card:
            held_by: "[p for p in players where self in p.cards]"
            like: self.model
            items:
              graft: {effects: {after spring: self.rings += 10}}
              sapling:
                effects: {after spring: self.rings += 1, on watered: self.rings += 100}
                modifies: {wage: value + self.rings}
                moves: {turn: "fell: self.rings = 0"}
        state:
          card: {rings: int, model: optional card}
          player: {coins: int, cards: set of card}
        phases: {spring: skip}
        play: |
          add sapling to p1.cards; add graft to p2.cards
          graft.model = sapling
          run spring
          trigger watered on graft for p2
          for p in players: p.coins = p.wage
          p2 chooses as turn:
            pass
    """
    state = make(text).start(1)
    assert (coins(state), state.legal_moves()) == ([2, 112], ["pass", "fell graft"])


def test_an_event_can_be_copied(make):
    echo = "{effects: {on used: trigger used on oven as self for owner}}"
    items = f"{{oven: {{effects: {{on used: self.rings += 1}}}}, echo: {echo}}}"
    play = "for c in [oven, echo, echo]: trigger used on c for p1\np1.coins = oven.rings; p2.coins = echo.rings"
    assert coins(make(rules(play, items)).start(1)) == [1, 2]


def noting(digit, condition="true"):
    return f"{{effects: {{after turn: if {condition} then p1.coins = 10 * p1.coins + {digit}}}}}"


@pytest.mark.parametrize(
    ("players", "digits"), [("starting_with(current, players)", 2313), ("[p2, p2]", 2313), ("players", 1323)]
)
def test_effects_run_in_the_players_order(make, players, digits):
    items = f"{{net: {noting(1)}, rod: {noting(2)}, pot: {noting(3)}}}"
    play = "p1.cards = [net, pot]; p2.cards = [rod, pot]; current = p2; run turn"
    assert coins(make(rules(play, items, kind=f"effect_order: {{players: '{players}'}}")).start(1))[0] == digits


def test_a_player_picks_the_order_of_the_effects_that_apply(make):
    items = f"{{net: {noting(1)}, rod: {noting(2)}, pot: {noting(3)}, mat: {noting(4, 'owner != current')}}}"
    game = make(rules("p1.cards = card; p2.cards = [mat]; run turn", items, kind="effect_order: {chosen: true}"))
    assert game.start(1).legal_moves() == ["resolve net", "resolve rod", "resolve pot"]
    assert coins(after(game, "resolve pot", "resolve net"))[0] == 3124


def test_nobody_is_asked_for_the_order_of_secret_items():
    text = rules("run turn", kind="effect_order: {chosen: true}")
    text = text.replace("cards: set of card", "cards: {type: set of card, seen_by: owner}")
    assert [found.code for found in mistakes(text) if found.severity == "error"] == ["peeking"]


POWERS = ROOT / "tests" / "data" / "powers"


@pytest.mark.parametrize(
    ("name", "hint", "changes", "scores"),
    [
        (
            "copied-power-self",
            "`like: self.like`",
            {' or c.like == self]"': ']"\n    like: self.like'},
            [1, 1],
        ),
        (
            "order-of-effects",
            '`effect_order: {players: "starting_with(active, players)"}`',
            {"    items:": '    effect_order: {players: "starting_with(active, players)"}\n    items:'},
            [0, 1],
        ),
        ("power-on-leaving-play", "`after own smash`", {"after smash": "after own smash"}, [5, 0]),
        ("replacement-replaces-itself", "`instead once:`", {"instead:": "instead once:"}, [13, 0]),
    ],
)
def test_check_names_the_construct_that_a_power_needs(make, cli, folder, name, hint, changes, scores):
    text = (POWERS / f"{name}.yaml").read_text()
    assert hint in " ".join("".join(cli("check", write("game.yaml", text))[1:]).split())
    for old, new in changes.items():
        text = text.replace(old, new)
    assert list(make(text).start(1).result.scores) == scores
    assert "hint" not in "".join(cli("check", write("game.yaml", text))[1:])
