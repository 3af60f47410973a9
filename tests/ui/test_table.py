"""What a guest is told at the table: what a move does, why a thing cannot be chosen, and what the game is."""

import io
import random
import re
import textwrap

import pytest
from playwright.sync_api import expect
from support import GAMES, completed, game_of, loaded, mistakes, write

from charon._api import rules_of
from charon._ui.render.svg.answers import Viewpoint, answer
from charon._ui.render.svg.view import view
from charon._ui.render.text.log import log_lines
from charon._ui.workbench.why import why, why_not

DUEL = """
doc: Knock the rival's creatures out.
params: {purse: 3}
kinds:
  gem: {items: [blue, red]}
  card:
    fields: {cost: bag of gem, health: int}
    items:
      ant: {cost: {blue: 1}, health: 2, doc: "It is worth a [red]."}
      bee: {cost: {blue: 4}, health: 3}
      cat: {health: 5}
      dog: {health: 4}
      eel: {health: 1}
      fox: {health: 1}
state:
  game: {deck: {type: set of card, start: "[eel, fox]", seen_by: nobody}}
  player:
    coins: {type: int, start: purse}
    gems: bag of gem
    hand: {type: set of card, seen_by: owner}
    row: list of card
  card: {wounds: int}
functions:
  is_standing(card c): c.wounds < c.health
play: |
  add blue to p1.gems
  p1.hand = [ant, bee]
  add dog to p1.row
  add cat to p2.row
  repeat 4:
    p1 chooses:
      summon(c in p1.hand where all(p1.gems[g] >= c.cost[g] for g in gem), slot in 1..count(p1.row) + 1):
        remove c.cost from p1.gems
        remove c from p1.hand
        add c to p1.row at slot
      hit(c in p2.row where is_standing(c)): c.wounds += 3
      draw if any(deck): deal 1 from deck to p1.hand
      bribe(n in 1..2):
        p2 chooses as answer:
          accept: p1.coins -= n; p2.coins += n
          decline
result: {score: player.coins}
display:
  sentences: {bribe: "offer {n} coins"}
  questions: {answer: "Do you take {n} coins?"}
  reasons: {is_standing: it is down already}
  counters: {standing: "count(c in player.row where is_standing(c))"}
  now: {card: {health: self.health - self.wounds}}
"""


def after(*moves, rules=DUEL):
    state = game_of(textwrap.dedent(rules)).start(1)
    for move in moves:
        state.apply(move)
    return state


def ask(state, **asked):
    return answer(Viewpoint(state, state.player, True, {}), asked)


def previews(state):
    found = ask(state, about="moves", moves=[str(move) for move in state.legal_moves()])["previews"]
    return {move: [one["text"] for one in own] for move, own in found.items()}


def reasons(state, name):
    return [one["text"] for one in ask(state, about="thing", name=name)["reasons"]]


def table_of(state, viewer=0):
    return view(state, viewer, ["human"] * state.game.players)[0]


def cards_in(holdings):
    return {thing["name"]: thing for held in holdings for thing in held.get("things", ()) if "face" in thing}


def test_a_preview_tells_what_is_certain_and_stops_at_a_draw():
    found = previews(after())
    assert found["summon ant 1"] == ["ant to your row", "give 1 blue", "standing: 1 → 2"]
    assert found["hit cat"] == ["cat: health 5 → 2"]
    assert found["draw"] == ["a draw from deck to hand"]
    assert found["bribe 2"] == ["then p2 chooses: accept or decline"]
    assert previews(after("bribe 2")) == {
        "accept": ["2 coins from p1", "p1: −2 points", "+2 points"],
        "decline": ["nothing changes"],
    }


def test_a_preview_stops_where_a_secret_decides():
    rules = """
    state: {player: {coins: int, guard: {type: int, seen_by: owner}}}
    play: |
      roll p2.guard from 0..1
      p1 chooses:
        rob:
          p1.coins -= 1
          if p2.guard == 0 then p1.coins += 5
    result: {score: 0}
    """
    states = [game_of(textwrap.dedent(rules)).start(seed) for seed in range(6)]
    assert len({state.steps[0] for state in states}) == 2
    for state in states:
        assert previews(state) == {"rob": ["−1 coins (0 → −1)", "the rest depends on what you cannot see"]}


def test_a_face_down_card_makes_a_preview_conditional_and_leaves_present_values_true():
    rules = """
    kinds:
      card:
        fields: {health: int}
        held_by: "[p for p in players where self in p.row or self in p.traps]"
        items:
          cat: {health: 5}
          flag: {health: 1, modifies: {"life(p, c)": value + 2}}
          snare: {health: 0, effects: {"before hurt(c, n)": n = 0}, modifies: {"life(p, c)": value - 1}}
          dud: {health: 0}
    state: {player: {row: list of card, traps: {type: set of card, seen_by: owner}}, card: {wounds: int}}
    functions: {"life(player p, card c)": c.health - c.wounds}
    procedures: {"hurt(card c, int n)": c.wounds += n}
    play: |
      p2.row = [cat, flag]
      roll trap from [snare, dud]
      add trap to p2.traps
      p1 chooses:
        hit: hurt(cat, 3)
      p1 chooses:
        wait
    result: {score: 0}
    display: {now: {card: {health: "life(owner, self)"}}}
    """
    states = [game_of(textwrap.dedent(rules)).start(seed) for seed in range(6)]
    assert len({state.steps[0] for state in states}) == 2
    for state in states:
        assert previews(state) == {"hit": ["unless a hidden card acts", "cat: health 7 → 4"]}
        assert cards_in(table_of(state)["seats"][1]["holdings"])["cat"]["face"]["gives"][0]["number"] == 7


def test_a_preview_names_what_is_taken_and_does_not_pass_half_an_effect_for_the_whole():
    rules = """
    board: {cell: {grid: {columns: 2, rows: 1}}}
    kinds:
      man: {items: [king, pawn]}
      card:
        items:
          coin:
          well:
            effects:
              on played: |
                move all from owner.discard to owner.deck
                deal 1 from owner.deck to owner.hand
                owner.turns += 2
    state:
      cell: {man: optional man}
      player: {turns: int, hand: bag of card, discard: bag of card, deck: {type: bag of card, seen_by: owner}}
    play: |
      B1.man = pawn
      p1.discard = [coin, coin, well]
      p1 chooses:
        take(c in cell): c.man = king
        play: trigger played on well for p1
      p1 chooses:
        wait
    result: {score: 0}
    """
    assert previews(after(rules=rules)) == {
        "take A1": ["king goes there"],
        "take B1": ["there: man king in place of pawn"],
        "play": ["all of your discard to your deck", "then a draw from deck to hand, and the rest of what well says"],
    }


def test_only_the_seat_to_move_gets_previews_and_reasons():
    for viewer, may_move in ((1, True), (0, False), (-1, False)):
        viewpoint = Viewpoint(after(), viewer, may_move, {})
        assert answer(viewpoint, {"about": "moves", "moves": ["hit cat"]}) == {}
        assert answer(viewpoint, {"about": "thing", "name": "bee"})["reasons"] == []
    assert ask(after(), about="moves", moves=["hit dog", 7, None]) == {"previews": {}}
    assert ask(after(), about="thing", name=[1], words=3, option={})["reasons"] == []


def test_each_card_of_one_phrase_has_its_own_question_and_preview():
    rules = """
    include: [phrases/en]
    phrases: {"Gain {int n} coin(s)": owner.coins += n, Gamble: roll owner.coins from 1..6}
    kinds:
      card:
        text_runs: on played
        items: {mill: {text: You may gain 1 coin.}, mint: {text: You may gamble.}}
    state: {player: {coins: int}}
    play: "for c in card: trigger played on c for p1"
    result: {score: 0}
    """
    assert previews(after(rules=rules))["accept mill"] == ["+1 coins (0 → 1)"]
    second = after("accept mill", rules=rules)
    assert previews(second)["accept mint"] == ["something is picked at random"]
    assert (table_of(second)["subject"]["name"], table_of(second)["answering"]) == ("mint", None)


def test_a_choice_that_would_be_skipped_is_not_promised():
    rules = """
    state: {player: {coins: int}}
    play: |
      p1 chooses:
        earn(n in 1..2):
          p1.coins += n
          p1 chooses:
            spend(m in 1..2) if p1.coins > 1: p1.coins -= m
          else: skip
    result: {score: 0}
    """
    assert previews(after(rules=rules)) == {
        "earn 1": ["+1 coins (0 → 1)", "no way to spend", "the game ends"],
        "earn 2": ["+2 coins (0 → 2)", "then you choose: spend"],
    }


TRADE = """
kinds: {gem: {items: [blue, red, jade]}}
state: {player: {gems: {type: bag of gem, seen_by: owner}}}
play: |
  p1.gems = [blue, blue, red, red]
  repeat 2:
    p1 chooses:
      trade(g in gem):
        repeat 2:
          p1 chooses:
            give(x in p1.gems): remove x from p1.gems
        add g to p1.gems
      dump:
        remove 2 of red from p1.gems
result: {score: 0}
"""


def test_a_preview_counts_the_choices_that_follow_and_tells_what_their_answers_share():
    assert previews(after(rules=TRADE))["trade blue"] == ["then you choose 2 times: give", "in any case, get 1 blue"]


def test_a_preview_goes_through_choices_that_have_one_answer():
    assert previews(after("dump", rules=TRADE))["trade jade"] == [
        "give 2 blue",
        "get 1 jade",
        "that counts the step that you must take next: give",
        "the game ends",
    ]


def test_a_preview_does_not_go_through_a_rivals_secret_answers():
    rules = """
    state: {player: {coins: int, guard: {type: int, seen_by: owner}}}
    play: |
      roll p2.guard from 0..1
      p1 chooses:
        rob:
          p2 chooses:
            block if p2.guard == 1
            suffer: p1.coins += 1
    result: {score: 0}
    """
    states = [game_of(textwrap.dedent(rules)).start(seed) for seed in range(6)]
    assert len({state.steps[0] for state in states}) == 2
    for state in states:
        assert previews(state) == {"rob": ["then a choice: block or suffer"]}


def test_a_card_says_before_it_is_paid_that_its_gain_cannot_be_taken():
    rules = """
    include: [phrases/en]
    params: {nest: 0}
    phrases:
      Pay 1 food: |
        owner chooses:
          spend(f in owner.larder): remove f from owner.larder
      Lay 1 egg: |
        owner chooses:
          lay if owner.eggs < nest: owner.eggs += 1
        else: skip
    kinds:
      food: {items: [kelp, worm]}
      card: {text_runs: on played, items: {crab: {text: You may pay 1 food to lay 1 egg.}}}
    state: {player: {eggs: int, larder: {type: bag of food, start: "[kelp, worm]"}}}
    play: trigger played on crab for p1
    result: {score: 0}
    """
    assert previews(after(rules=rules))["accept crab"] == [
        "then you choose: spend",
        "(kelp or worm)",
        "in any case, no way to lay",
    ]
    assert previews(after(rules=rules.replace("nest: 0", "nest: 1")))["accept crab"][-1] == "as part of that, +1 eggs"


def test_a_yes_to_an_offer_tells_what_being_picked_would_do():
    rules = """
    state: {player: {coins: int, purse: {type: int, seen_by: owner}}}
    play: |
      p1 chooses:
        hire(wage in 1..3):
          let willing: set of player = []
          for p in players where p != p1:
            p chooses:
              apply if p.purse == 0: add p to willing
              refuse
          p1 chooses:
            employ(p in willing): p1.coins -= wage; p.coins += wage
          else: skip
    result: {score: 0}
    """
    found = previews(after("hire 3", rules=rules))
    assert found["apply"][-1] == "if you are then picked, 3 coins from p1"
    assert found["refuse"] == ["nothing changes"]


SCHOOL = """
kinds:
  knack: {items: {quick: {doc: Acts at once.}}}
  field: {items: [stars]}
  job:
    fields: {knacks: set of knack, field: field}
    items: {cook: {knacks: [quick], field: stars}, smith: {field: stars}}
state: {player: {food: {type: int, start: 3}, jobs: set of job}}
play: |
  let had = p1.food
  let fee = p1.food - 2
  while p1.food == had:
    p1 chooses:
      learn:
        p1 chooses:
          study(j in job): p1.food -= fee; add j to p1.jobs
result: {score: 0}
display: {help: {field: Three of one score 9.}}
"""


def test_a_preview_names_what_is_picked_next_and_leaves_its_price_with_that_choice():
    assert previews(after(rules=SCHOOL))["learn"] == [
        "then you choose: study",
        "(cook or smith)",
        "as part of that, −1 food",
    ]


def test_a_prompt_shows_only_the_locals_that_its_moves_use_and_says_what_they_are():
    counters = table_of(after("learn", rules=SCHOOL))["counters"]
    (fee,) = [one for one in counters if not one["field"]]
    assert fee["number"] == 1 and re.fullmatch(r"fee \(.*food.*2\)", fee["label"])


def test_the_confirm_panel_explains_a_cards_keywords_and_sort(host, new_page):
    write(
        "game.yaml",
        completed(
            SCHOOL.replace("study(j in job)", "study(j in p1.jobs)").replace(
                "set of job}", "{type: set of job, start: job}}"
            )
        ),
    )
    page = joined(new_page(390, 844, has_touch=True), host("game.yaml")["p1"])
    page.tap("#prompt [data-word=learn]")
    expect(page.locator("#prompt .answering")).to_be_visible()
    page.tap(".you [data-name=cook]")
    expect(page.locator("#confirm")).to_be_visible()
    expect(page.locator("#prompt .terms .term")).to_have_text(["quick: Acts at once.", "field: Three of one score 9."])


def test_a_repeated_choice_is_counted():
    def progress(*moves):
        return table_of(after(*moves, rules=TRADE))["progress"]

    assert [progress(), progress("dump")] == ["1 of 2", "2 of 2"]
    assert [progress("dump", "trade red"), progress("dump", "trade red", "give blue")] == ["1 of 2", "2 of 2"]
    assert table_of(after("bribe 2"), 1)["progress"] == ""


FARM = """
kinds: {good: {items: [food, sheep]}}
state:
  game: {price: int}
  player: {goods: bag of good, fields: int, debts: int, bonus: int}
functions:
  table(int n, int step): -1 if n == 0 else min(3, n / step)
play: |
  for p in players: add 2 of sheep to p.goods
  for p in players:
    p chooses:
      plough: p.fields += 4; p.debts += 1; p.bonus += 1
      bid: price += 1
  for p in players:
    while p.goods[food] < 1:
      p chooses:
        eat: remove sheep from p.goods; add food to p.goods
    p.bonus += 2
    if p == p1: add food to p2.goods
result:
  score: |
    let land = table(player.fields, 2)
    let owed = 2 * player.debts
    land + player.bonus - owed
"""


def test_a_choice_in_a_while_loop_says_what_ends_it():
    assert table_of(after(rules=FARM))["until"] == ""
    assert table_of(after("bid", "bid", rules=FARM))["until"] == "until the food in your goods (0) is at least 1"


def test_a_preview_ends_where_the_next_seat_begins():
    rules = FARM.replace("    if p == p1: add food to p2.goods\n", "").replace(
        "p.bonus += 2", "remove food from p.goods"
    )
    rules = rules.replace("sheep to p.goods", "sheep to p.goods\n  add food to p2.goods")
    assert previews(after("bid", "bid", rules=rules))["eat"] == ["give 1 sheep", "get 1 food", "then give 1 food"]


def test_a_preview_names_the_parts_of_the_score_that_change():
    rules = FARM.replace("; p.bonus += 1", "")
    assert previews(after(rules=rules))["plough"] == [
        "+4 fields (0 → 4)",
        "+1 debts (0 → 1)",
        "+1 point (land +3, owed −2)",
    ]
    assert previews(after(rules=FARM))["plough"][-1] == "+2 points"  # `bonus` is no named part


def test_a_score_says_where_its_points_come_from_during_the_game():
    def parts(rules):
        notes = ask(after("plough", "bid", "eat", rules=rules + "\n"), about="score", seat=0)["notes"]
        return {one["label"]: one["text"] for one in notes}

    rules = FARM.replace("    p.bonus += 2\n", "    feast(p)\n") + "procedures: {feast(player p): p.bonus += 2}"
    assert parts(rules) == {"land": "+2", "bonus: plough": "+1", "bonus: feast": "+2", "owed": "−2"}
    assert parts(rules.replace("land + player", "land * 0 + table(player.fields, 2) + player"))["fields (4)"] == "+2"


def test_the_guide_gives_the_rows_of_a_scoring_table():
    [goal] = [one["lines"] for one in ask(after(rules=FARM), about="guide")["sections"] if "won" in one["heading"]]
    assert ["• land: points by your fields (0 → −1, 1 → 0, 2 to 3 → 1, 4 to 5 → 2, 6 to 8 → 3, …)"] in goal


def test_a_preview_tells_how_the_functions_about_a_seat_change_unless_there_is_a_guide():
    rules = FARM.replace("functions:", "functions:\n  yield_of(player p, good g): p.fields if g == food else 0")
    rules = rules.replace("bid: price += 1", "bid: price += yield_of(p, food)")
    assert "yield of (food): 0 → 4" in previews(after(rules=rules))["plough"]
    guided = rules + "display: {guide: {turn: Plough or bid.}, counters: {land: 2 * player.fields}}"
    assert [one for one in previews(after(rules=guided))["plough"] if ": " in one] == ["land: 0 → 8"]


def test_a_notice_is_shown_while_it_holds_and_a_preview_says_when_it_will():
    rules = FARM + "display: {notices: {You are in debt.: player.debts > 0}}"
    assert table_of(after(rules=rules))["notices"] == []
    assert previews(after(rules=rules))["plough"][-1] == "after that: you are in debt."
    assert [table_of(after("plough", rules=rules), seat)["notices"] for seat in (0, 1)] == [["You are in debt."], []]


def test_a_preview_tells_the_price_of_the_choice_that_follows_and_of_a_forced_one_after_it():
    rules = """
    kinds: {good: {items: [wood, sheep]}}
    state: {player: {goods: bag of good, pastures: int}}
    play: |
      add 5 of wood to p1.goods
      for round in 1..2:
        p1 chooses:
          fence:
            p1 chooses:
              enclose(n in 1..p1.goods[wood]): remove n of wood from p1.goods; p1.pastures += n
          herd: add sheep to p1.goods
          wait: p1.pastures += 0
        while p1.goods[sheep] > p1.pastures:
          p1 chooses:
            release: remove sheep from p1.goods
        if round == 1 then run winter
    phases: {winter: skip}
    result: {score: 0}
    """
    found = previews(after(rules=rules))
    assert found["fence"] == ["then you choose: enclose", "if, say, you enclose 1 (give 1 wood, +1 pastures)"]
    assert found["herd"] == ["get 1 sheep", "then comes a choice: release"]
    assert found["wait"] == ["next: winter"]
    assert table_of(after("wait", rules=rules))["round"] == "Round 2"


def test_a_preview_tells_what_a_card_does_to_those_in_play():
    rules = """
    kinds:
      card:
        pieces: true
        fields: {attack: int}
        items: {ant: {attack: 1}, flag: {attack: 0}}
    state: {player: {row: list of card}}
    play: |
      add ant_1 to p1.row
      p1 chooses:
        raise_flag: add flag_1 to p1.row
        wait
    result: {score: 0}
    display: {now: {card: {attack: self.attack + (2 if flag_1 in owner.row else 0)}}}
    """
    assert "your ant: attack 1 → 3" in previews(after(rules=rules))["raise_flag"]


def test_a_card_explains_the_keywords_in_its_text_and_names_the_cards_that_list_it():
    def terms(game, name):
        state = loaded(game).start(1)
        return {one["label"]: one["text"] for one in ask(state, about="thing", name=name)["notes"]}

    assert terms("spell_duel", "battle_cry_1")["fury"] == "May attack twice in a turn."
    assert not any("Choose who attacks" in text for text in terms("spell_duel", "hornet_1").values())
    assert terms("three_ages", "well")["Cistern"] == "free with Well"
    assert "hand" in terms("spell_duel", "gale_1")["send home"] and "silenced" in terms("spell_duel", "librarian_1")


def test_a_refusal_gives_each_condition_that_fails():
    rules = DUEL.replace(
        "where is_standing(c)): c.wounds += 3", "where is_standing(c) and p1.coins > 1): c.wounds += 5"
    )
    state = after("hit cat", "bribe 2", "accept", rules=rules)
    assert reasons(state, "cat") == ["it is down already; also, 1 coins short"]
    inside = DUEL.replace("c.wounds < c.health", "p1.coins > 4 and p1.gems[blue] > 2").replace("  reasons:", "  #")
    assert reasons(after(rules=inside), "cat") == ["2 coins short; also, 2 blue short"]


def test_a_drawn_local_that_is_put_on_the_table_is_known_to_a_preview():
    rules = """
    kinds: {school: {items: [portrait, marine]}}
    state:
      game: {stock: {type: bag of school, start: school, seen_by: nobody}, lot: optional school}
      player: {paintings: bag of school}
    play: |
      repeat 2:
        draw picture from stock
        lot = picture
        while count(p1.paintings) + count(stock) < 2:
          p1 chooses:
            buy: add picture to p1.paintings
            wait
    result: {score: count(player.paintings)}
    """
    state = after(rules=rules)
    assert previews(state)["buy"][:2] == [f"get 1 {state.snapshot()['game']['lot']}", "+1 point"]
    assert table_of(after("buy", rules=rules))["progress"] == "2 of 2"
    changed = rules.replace("        while", "        lot = none\n        while")
    assert previews(after(rules=changed))["buy"] == ["what follows depends on what you cannot see"]


TOLLS = """
kinds: {card: {fields: {cost: int}, items: {mill: {cost: 2}, barn: {cost: 3}}}}
state: {player: {coins: int, luck: {type: int, seen_by: owner}}}
play: |
  roll p2.luck from 0..1
  pay(mill, 1)
  if p2.luck == 1:
    pay(barn, 2)
    end game
  pay(barn, 2)
procedures:
  pay(card c, int least): |
    p1 chooses:
      spend(n in 1..3): p1.coins -= n + least - 1
result: {score: 0, ties: [player.coins]}
display: {questions: {spend: "Pay at least {least} for {c}."}}
"""


def test_a_question_shows_the_card_that_it_names_and_a_constant_that_gives_nothing_away():
    def asked(rules):
        states = [game_of(rules).start(seed) for seed in range(6)]
        assert len({state.steps[0] for state in states}) == 2
        for state in states:
            state.apply("spend 3")
        assert len({str((table_of(state), previews(state))) for state in states}) == 1
        return {(table["sentence"], table["subject"]["name"]) for table in map(table_of, states)}

    assert asked(TOLLS) == {("Pay at least 2 for barn.", "barn")}
    assert asked(TOLLS.replace("    pay(barn, 2)", "    pay(barn, 3)")) == {("", "barn")}
    assert asked(TOLLS.replace("pay(barn, 2)", "pay(barn, 0 - p1.coins)")) == {("", "barn")}


def test_a_preview_is_silent_about_a_secret_test_for_the_games_end():
    assert previews(after(rules=TOLLS))["spend 1"] == ["−1 coins (0 → −1)"]


def test_a_preview_is_silent_about_which_call_of_a_procedure_this_is():
    state = loaded("coach_roads").start(1)
    while not (claims := [move for move in state.legal_moves() if move.startswith("claim")]):
        state.apply(state.legal_moves()[-1])
    assert previews(state)[claims[0]][-1] == "+12 points (roads +2, longest so far +10)"


def test_a_choice_that_ends_in_a_draw_is_not_said_to_repeat():
    rules = """
    state: {player: {coins: int}}
    play: |
      p1 chooses:
        gamble:
          p1 chooses:
            stake(n in 1..2): roll p1.coins from 0..n
        wait
    result: {score: 0}
    """
    assert previews(after(rules=rules))["gamble"] == ["then you choose: stake"]


def test_a_part_of_a_tile_comes_with_its_region():
    state = loaded("countryside").start(1)
    tile = state.snapshot()["game"]["drawn"]
    state.apply(state.legal_moves()[0])
    regions = {name: word["region"] for name, word in table_of(state)["words"].items()}
    assert regions and all(name in region for name, region in regions.items())
    assert any(not part.startswith(tile) for region in regions.values() for part in region)


def test_the_guide_tells_how_a_tie_is_broken():
    guide = ask(after(rules=TOLLS), about="guide")
    told = "In a tie, the highest of this wins: your coins."
    assert [told] in guide["sections"][0]["lines"]
    assert {one["heading"]: one["lines"] for one in guide["rules"]}["Who wins"][-1] == (0, told)


def test_every_rule_is_told_in_words():
    told = {one["heading"]: one["lines"] for one in ask(after(rules=FARM), about="guide")["rules"]}
    assert told["The game"][2:7] == [
        (0, "For each player (“you” below):"),
        (1, "You choose one:"),
        (2, "“plough”:"),
        (3, "Raise your fields by 4."),
        (3, "Raise your debts by 1."),
    ]
    assert (1, "As long as the food in your goods is less than 1:") in told["The game"]
    assert told["Table (n, step)"] == [(0, "It is: −1 if n is 0, or else (n ÷ step) (at most 3).")]


@pytest.mark.parametrize("name", GAMES)
def test_the_rules_of_a_bundled_game_can_be_told(name):
    told = ask(loaded(name).start(1), about="guide")["rules"]
    assert told[0]["heading"] == "The game" and any("choose" in text for one in told for _, text in one["lines"])


def test_the_page_tells_which_taps_make_a_move_and_what_a_score_is_made_of(host, page):
    write("game.yaml", completed(DUEL))
    joined(page, host("game.yaml")["p1"])
    expect(page.locator(".choice.onward > b")).to_have_text(["summon", "bribe"])
    page.hover("[data-name=cat]")
    expect(page.locator("#tip")).to_contain_text("A click makes this move.")
    page.hover(".you [data-name=ant]")
    expect(page.locator("#tip")).to_contain_text("A click only picks it.")
    page.click(".you .score")
    expect(page.locator("#about")).to_contain_text("coins: +3")


def test_a_pile_with_a_capacity_shows_its_free_slots():
    def free_slots(state):
        return [row["held"]["free_slots"] for row in table_of(state)["seats"][0]["rows"]]

    state = loaded("mosaic").start(1)
    assert free_slots(state) == [1, 2, 3, 4, 5]
    state.apply(next(move for move in state.legal_moves() if move.endswith("rack_1")))
    assert free_slots(state) == [0, 2, 3, 4, 5]
    hand = table_of(after(rules=DUEL + "  capacity: {hand: purse + 2}"))["seats"][0]["holdings"]
    assert [held["free_slots"] for held in hand if held["field"] == "hand"] == [3]


def test_the_pages_log_does_not_number_copies():
    state = loaded("spell_duel").start(1)
    for _ in range(70):
        state.apply(state.legal_moves()[0])
    pieces = rules_of(state.game).kinds["card"]
    numbered = re.compile("|".join(rf"\b{re.escape(one.label)}\b" for one in pieces.items if one.label[-1:].isdigit()))
    assert any(numbered.search(line.text) for line in log_lines(state, 0)[0])
    assert not [line.text for line in view(state, 0, "ab")[1] if line.role != "move" and numbered.search(line.text)]


@pytest.mark.parametrize("name", GAMES)
def test_previews_and_reasons_are_the_same_in_every_game_that_looks_the_same(name):
    state = loaded(name).start(1)
    stream = random.Random(1)
    for step in range(75):
        if state.over:
            break
        if step % 24 == 1:
            other = state.observe(state.player).sample(step)
            moves = [str(move) for move in state.legal_moves()][:12]
            assert ask(state, about="moves", moves=moves) == ask(other, about="moves", moves=moves)
            assert why_not(state) == why_not(other)
        state.apply(stream.choice(state.legal_moves()))


def test_a_refusal_is_in_the_games_words():
    assert reasons(after(), "bee") == ["3 blue short"]
    assert reasons(after("hit cat", "hit cat"), "cat") == ["it is down already"]
    assert reasons(after(), "dog") == ["it is not in your hand", "it is not in p2's row"]


def test_sentences_reach_the_prompt_the_log_and_the_terminal(cli, monkeypatch):
    state = after("bribe 2")
    assert table_of(state, 1)["sentence"] == "Do you take 2 coins?"
    assert table_of(state, 1)["answering"]["text"] == "offer 2 coins"
    assert log_lines(state, 1)[0][-1].text == "p1: offer 2 coins"
    write("game.yaml", completed(DUEL))
    monkeypatch.setattr("sys.stdin", io.StringIO("\nbribe 2\n\n"))
    printed = cli("play", "game.yaml", "--bots", "human,human").out
    assert "Do you take 2 coins?" in printed and "accept   (2 coins from p1;" in printed


def test_a_card_shows_its_present_value_and_a_seat_its_counters():
    rival = table_of(after("hit cat"))["seats"][1]
    (health,) = cards_in(rival["holdings"])["cat"]["face"]["gives"]
    assert (health["number"], health["printed"]) == (2, "5")
    assert [one["number"] for one in rival["holdings"] if one["label"] == "standing"] == [1]
    assert table_of(after("hit cat"))["panels"] == []


def test_a_card_that_names_its_owner_lies_at_that_seat():
    rules = """
    kinds: {tool: {fields: {points: int}, held_by: self.buyer, items: {axe: {points: 1}, saw: {points: 2}}}}
    state: {tool: {buyer: optional player}}
    play: |
      for p in players:
        p chooses:
          buy(c in tool where c.buyer == none): c.buyer = p
    result: {score: 0}
    display: {hide: [buyer]}
    """
    assert previews(after(rules=rules))["buy saw"] == ["saw is in play for you"]
    table = table_of(after("buy saw", rules=rules))
    assert [list(cards_in(held)) for held in (table["seats"][0]["holdings"], table["common"])] == [["saw"], ["axe"]]


def test_a_set_of_spaces_is_marked_on_them_and_not_drawn_again():
    rules = """
    kinds: {space: {items: {inn: {doc: Rest.}, yard: {doc: Build.}}}}
    state: {game: {open: {type: set of space, start: "[inn]"}}, space: {coins: int}}
    play: |
      p1 chooses:
        place(s in open): s.coins += 1
    result: {score: 0}
    """
    table = table_of(after(rules=rules))
    assert [[held["label"] for held in one["holdings"]] for one in table["panels"][0]] == [["open", "coins"], ["coins"]]
    assert table["common"] == []


def test_the_guide_is_worked_out_unless_it_is_given():
    def sections(rules):
        return {one["heading"]: one["lines"] for one in ask(after(rules=rules), about="guide")["sections"]}

    assert sections(DUEL)["How it is won"][0] == ["The highest score wins. Your score is: your coins."]
    assert "“summon” or “hit”" in sections(DUEL)["How a turn goes"][0][0]
    assert sections(DUEL + "  guide: {goal: 'Keep your {purse} coins.'}")["How it is won"] == [["Keep your 3 coins."]]


@pytest.mark.parametrize(
    ("right", "wrong", "word"),
    [
        ("offer {n}", "offer {m}", "m"),
        ("take {n}", "take {slot}", "slot"),
        ("{is_standing: it", "{is_sitting: it", "is_sitting"),
        ("{health: self", "{wealth: self", "wealth"),
        ("  counters:", "  capacity: {coins: 3}\n  counters:", "coins"),
        ("  counters:", "  capacity: {row: self.health}\n  counters:", "self"),
        ("player.row where", "player.rwo where", "rwo"),
    ],
)
def test_a_mistake_in_display_is_named(right, wrong, word):
    (mistake,) = mistakes(completed(DUEL.replace(right, wrong)))
    assert f"`{word}`" in mistake.message


def test_why_names_the_flags_behind_a_hand_over_and_the_cards_behind_a_road():
    state = loaded("charon").start(1)
    stream = random.Random(1)
    while "construct" not in state.observe(0).view()["phase"]:
        state.apply(stream.choice(state.legal_moves()))
    line = next(line for line in view(state, -1, "ab")[1] if "'s gems to" in line.text)
    assert why(state, -1, line)["reasons"]
    state = loaded("coach_roads").start(1)
    while "draw" not in state.legal_moves():
        state.apply("keep")
    assert any(row["option"] == "claim" for row in why_not(state))
    assert all(told for move, told in previews(state).items() if move.startswith("claim"))


def test_a_place_that_is_out_of_play_is_named_beside_the_sites_that_bear_its_name():
    drawing = str(table_of(loaded("charon").start(1))["boards"])
    assert "crossing_D2_E3" in drawing and "'(E3)'" in drawing and "'(D2)'" not in drawing


def test_a_board_with_sites_names_its_places_and_ties_what_lies_on_its_rim():
    state = loaded("trade_isle").start(3)
    drawing = str(table_of(state)["boards"])
    (told,) = ask(state, about="moves", moves=["settle corner_C3_north_west"])["previews"].values()
    assert told[-1]["text"] == "that place lies next to pits (clay) 9, downs (wool) 3 and crags (iron) 4"
    assert drawing.count("polyline") == 9 and "}, 'C3']" in drawing


# In a browser


def is_in_view(locator):
    """Whether a finger on its middle would land on it."""
    return locator.evaluate(
        """one => {
          const box = one.getBoundingClientRect();
          return one.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }"""
    )


def joined(page, guest):
    page.goto(guest.address)
    page.locator("#joining input").click()
    page.keyboard.type("Ann\n")
    expect(page.locator("#guide")).to_be_hidden()
    return page


def test_a_guest_on_a_phone_reads_the_game_and_plays_by_touching_things(host, new_page):
    write("game.yaml", completed(DUEL))
    page = new_page(390, 844, has_touch=True)
    page.goto((guest := host("game.yaml")["p1"]).address)
    expect(page.locator("#guide")).to_contain_text("The highest score wins.")
    joined(page, guest)

    page.tap(".you [data-name=bee]")
    expect(page.locator("#about")).to_contain_text("3 blue short")
    page.tap(".seat:not(.you) [data-name=cat]")
    expect(page.locator("#confirm")).to_contain_text("health 5 → 2")
    assert guest.page()["table"]["log"][-1]["role"] != "move"
    page.tap("#confirm")
    expect(page.locator("[data-name=cat] [data-printed]")).to_have_text("health2")

    page.tap("[data-field=deck] .back")
    page.tap("#confirm")
    expect(page.locator(".you [data-field=hand] .card")).to_have_count(3)

    page.tap(".you :is([data-name=eel], [data-name=fox])")
    page.tap(".you [data-name=ant]")  # a change of mind
    expect(page.locator(".choice b")).to_have_text(["1: before dog", "2: after dog"])
    page.wait_for_timeout(500)  # a double tap just after a move is taken for a slip
    for _ in range(2):
        page.locator(".gap").first.tap()
    expect(page.locator(".you [data-field=row] .card strong")).to_have_text(["Ant", "Dog"])

    page.tap("#guide-button")
    page.tap("#guide header >> text=Cards")
    page.tap("#guide input")
    page.keyboard.type("worth")
    expect(page.locator("#guide .card:visible strong")).to_have_text(["Ant"])
    expect(page.locator("#guide .card:visible .symbol")).to_have_text("red")


def test_a_phone_repeats_in_the_prompt_the_hand_and_the_rivals_row_that_are_out_of_view(host, new_page):
    write("game.yaml", completed(DUEL))
    page = joined(new_page(390, 844, has_touch=True), guest := host("game.yaml")["p1"])
    expect(page.locator("#prompt .title")).to_have_text("Your move (1 of 4)")
    expect(page.locator("#glance")).to_be_hidden()

    page.locator("#seats").evaluate("one => one.style.gap = '900px'")  # as with many cards in play
    page.tap("#prompt [data-word=bribe]")
    expect(page.locator("#glance .rival strong")).to_have_text(["Cat"])
    page.tap("#glance >> text=Cat")
    assert is_in_view(page.locator("[data-name=cat]"))
    expect(page.locator("#glance > :not(.rival) strong")).to_have_text(["Ant", "Bee"])
    expect(page.locator("#glance .rival .label")).to_have_text(["p2's row"])
    hand, row = (page.locator("#glance .label", has_text=text).bounding_box() for text in ("your hand", "p2's row"))
    assert hand["y"] < row["y"]
    assert guest.page()["table"]["log"][-1]["role"] != "move"


def test_a_mouse_and_the_keyboard_see_what_a_move_does_before_it_is_made(host, page):
    write("game.yaml", completed(DUEL))
    joined(page, host("game.yaml")["p1"])
    page.hover("[data-name=cat]")
    expect(page.locator("#tip")).to_contain_text("health 5 → 2")
    page.locator("[data-name=cat]").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#entries")).to_contain_text("Ann: hit cat")


@pytest.mark.parametrize("name", ["charon", "coach_roads", "countryside", "spell_duel", "three_ages", "trade_isle"])
@pytest.mark.long
def test_what_must_be_tapped_is_in_view_at_three_sizes(name, host, new_page):
    guest = host(name, "--seed", 1, "--bots", ",".join(["human"] + ["random"] * (loaded(name).players - 1)))["p1"]
    guest.act("name", name="Ann")
    guest.play()
    guest.page(lambda page: page["table"]["moves"])
    for size in ((390, 844), (820, 1180), (1366, 768)):
        page = new_page(*size, has_touch=True)
        page.goto(guest.address)
        page.wait_for_selector(".choice, .target")
        found = page.locator(".choice").all() or page.locator(".target").all()[:8]
        assert all(map(is_in_view, found)), size
