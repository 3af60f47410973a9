"""What a kit holds. Nothing here is typeset."""

import random
from collections import Counter
from functools import cache

import pytest
from support import GAMES, ROOT, game_of, loaded, player_counts

import charon
from charon._api import rules_of
from charon._model.types import BOOL, INT, entry_type
from charon._ui.print.dice import die_table, stand_in
from charon._ui.print.inventory import kit_of
from charon._ui.print.model import Size, Track

POKER = Size(63, 88)
EXAMPLES = [path.stem for path in sorted((ROOT / "examples").glob("*.yaml")) if not path.stem.endswith("_tests")]
ONLY_NAME_A_CARD = {"three_ages": {"new", "city"}, "charon": {"home"}}
"""Piles that can name a card which lies elsewhere. A city does so for the guild that it copies."""


@cache
def whole_game(name):
    path = name if name in GAMES else str(ROOT / "examples" / f"{name}.yaml")
    game = loaded(path, player_counts(path)[-1])
    return game, kit_of(game, POKER)


def kit(text, players=None):
    return kit_of(game_of(text, players), POKER)


def backs(kit):
    return {deck.label: {card.name: card.quantity.copies for card in deck.cards} for deck in kit.decks}


def token_counts(kit):
    return {token.name: token.quantity.copies for token in kit.tokens if token.value == 1 and not token.seat}


def left_out(kit):
    return dict(kit.left_out)


def tables(kit):
    return {table.title: table.rows for table in kit.reference.tables}


def snapshots(game):
    """Of games that the kit's own trials did not play: at random, and by the rules' first strategy."""
    for seed, strategy in enumerate([None, next(iter(rules_of(game).strategies), None)], 901):
        state, stream = game.start(seed), random.Random(seed)
        bot = strategy and charon.bot(strategy, seed=seed)
        for move in range(3000):
            if move % 4 == 0 or state.over:
                yield state.snapshot()
            if state.over:
                break
            state.apply(bot.choose(state.observe(state.player)) if bot else stream.choice(state.legal_moves()))


def values_of(field, snapshot, rules):
    """One for each holder, with its seat if it is a player's."""
    if field.owner is rules.player:
        owners = [(seat, own) for seat, own in enumerate(snapshot["players"])]
    elif field.owner:
        owners = [(None, own) for own in snapshot["items"].get(field.owner.name, {}).values()]
    else:
        owners = [(None, snapshot["game"])]
    for seat, own in owners:
        yield from ((seat, value) for value in (own[field.name].values() if field.each else [own[field.name]]))


def entries(value):
    return Counter(value if isinstance(value, list | dict) else [] if value is None else [value])


def can_show(track, number):
    if number < 0 and not track.is_signed:
        return False
    sums = {0}
    for row in track.rows:
        sums = {total + cell for total in sums for cell in row}
    return abs(number) in sums


def shortages(game, kit, snapshot, only_naming):
    """What the state has that cannot be laid out with the kit."""
    rules, excused = rules_of(game), left_out(kit).keys()
    tracks = {area.content.name: area.content for mat in kit.mats for area in mat.areas}
    supply, demand = Counter(), Counter()
    for deck in kit.decks:
        supply.update({(deck.kind, card.name): card.quantity.copies for card in deck.cards})
    for token in kit.tokens:
        supply[token.source, token.name] += token.quantity.copies * abs(token.value)
        if token.seat is not None:
            supply[token.source, token.seat] += token.quantity.copies
    sources = {source for source, _ in supply}
    owned_pieces = [token for token in kit.tokens if token.seat is not None and token.source in rules.kinds]

    for field in (one for one in rules.state if not one.generated and one.name not in excused):
        kind = entry_type(field.type).item_kind
        for seat, value in values_of(field, snapshot, rules):
            if field.type == INT and isinstance(tracks.get(field.name), Track):
                yield from [] if can_show(tracks[field.name], value) else [f"{field.name} is {value}"]
            elif field.name in ("die", "dice"):
                demand["dice", ""] += sum(entries(value).values())
                supply["dice", ""] = sum(die.count for die in kit.dice)
            elif field.type in (INT, BOOL):
                demand[field.name, field.name if seat is None else seat] += abs(value)
            elif kind is rules.player and field.holder and field.name not in sources and owned_pieces:
                demand.update({(owned_pieces[0].source, int(name[1:]) - 1): n for name, n in entries(value).items()})
            elif kind is rules.player and (field.holder or field.type.is_collection):
                demand.update({(field.name, int(name[1:]) - 1): n for name, n in entries(value).items()})
            elif field.name in sources and field.name != kind.name:
                demand[field.name, field.name if seat is None else seat] += sum(entries(value).values())
            elif field.name not in only_naming and (field.type.is_collection or field.holder):
                for name, number in entries(value).items():
                    demand[kind.name, name.rpartition("_")[0] if kind.designs else name] += number
    yield from (f"{key}: {number} for {supply[key]}" for key, number in demand.items() if number > supply[key])


@pytest.mark.parametrize("name", [*GAMES, *(pytest.param(one, marks=pytest.mark.long) for one in EXAMPLES)])
def test_every_state_of_a_real_game_can_be_laid_out_with_the_kit(name):
    game, own = whole_game(name)
    found = {one for seen in snapshots(game) for one in shortages(game, own, seen, ONLY_NAME_A_CARD.get(name, ()))}
    assert found == set()

    rules = rules_of(game)
    boards = {kind.name for kind in rules.kinds.values() if kind.topology and kind.topology.shape in ("grid", "hex")}
    assert boards <= {board.name for board in own.boards} | left_out(own).keys()
    if any(field.type == INT and rules.is_displayed(field) for field in rules.player.state.values()):
        assert {mat.seat for mat in own.mats} >= set(range(game.players))
    assert all(why for _, why in own.left_out)


@pytest.mark.parametrize(
    ("name", "decks"),
    [
        ("charon", {"area": 5, "card": 55}),
        ("coach_roads", {"card": 110, "ticket": 30}),
        ("coral_reef", {"creature": 132, "survey": 8}),
        ("countryside", {"tile": 72}),
        ("goofspiel", {"card": 13 + 4 * 13}),
        ("hearts", {"card": 52}),
        ("hex", {}),
        ("market_town", {"card": 193}),
        ("three_ages", {"wonder": 7, "age 1": 49, "age 2": 49, "age 3": 50, "card": 49}),
        ("trade_isle", {"good": 95, "terrain": 19, "card": 25}),
        ("wildfire", {"place": 30, "role": 4}),
    ],
)
def test_each_deck_has_its_true_number_and_a_back_of_its_own(name, decks):
    own = whole_game(name)[1]
    assert {deck.label: deck.copies for deck in own.decks} == decks
    assert len({deck.colour for deck in own.decks}) == len(decks)


def test_a_closed_supply_of_tokens_is_exact():
    assert token_counts(whole_game("mancala")[1]) == {"seeds": 48}
    mosaic = whole_game("mosaic")[1]
    assert token_counts(mosaic)["jade"] == 20 and mosaic.bags == ["color"] and "color bag" in left_out(mosaic)


CARDS = """
    kinds:
      era: {numbered: 1..2}
      card:
        fields: {era: era}
        items:
          hut: {era: era_1, copies: 3}
          well: {era: era_1}
          dome: {era: era_2, copies: 2}
          spire: {era: era_2}
"""
EARLY, LATE = {"hut": 3, "well": 1}, {"dome": 2, "spire": 1}


def test_a_kind_that_is_split_over_two_piles_is_two_decks():
    own = kit(
        CARDS
        + """
    state:
      game:
        early: {type: bag of card, start: "copies(c for c in card where c.era == era_1)", seen_by: nobody}
        late: {type: bag of card, start: "copies(c for c in card where c.era == era_2)", seen_by: nobody}
      player: {coins: int, hand: bag of card}
    play: |
      deal 1 from early to p1.hand
      deal 1 from late to p1.hand
    """
    )
    assert backs(own) == {"early": EARLY, "late": LATE}


FOR_EACH_ERA = """
    state:
      game:
        deck: {type: bag of card, for_each: era, start: "copies(c for c in card where c.era == era)", seen_by: nobody}
      player: {coins: int, pile: bag of card, hand: bag of card}
    play: |
      for e in era: deal 1 from deck[e] to p1.pile
"""


def test_a_pile_for_each_item_has_a_back_for_each():
    assert backs(kit(CARDS + FOR_EACH_ERA)) == {"deck (era 1)": EARLY, "deck (era 2)": LATE}


def test_cards_that_are_shuffled_together_share_a_back():
    assert backs(kit(CARDS + FOR_EACH_ERA + "      deal 1 from p1.pile to p1.hand")) == {"card": EARLY | LATE}


def test_two_decks_can_have_the_same_cards():
    own = kit(CARDS + FOR_EACH_ERA.replace("c for c in card where c.era == era", "card"))
    assert backs(own) == {"deck (era 1)": EARLY | LATE, "deck (era 2)": EARLY | LATE}


@pytest.mark.parametrize(
    ("set_up", "huts"),
    [
        ("deck = copies(card)", 3),
        ("repeat 2: add copies(card) to deck", 6),
        ("let both = copies(card) + copies(card); deal 8 from both to deck", 6),
        ("deck = copies(card); add 2 of hut to p1.hand; add 2 of hut to p2.hand", 7),
    ],
)
def test_a_card_is_counted_where_it_is_made_and_not_where_it_is_only_named(set_up, huts):
    own = kit(
        CARDS
        + f"""
    state:
      game: {{deck: {{type: bag of card, seen_by: nobody}}, discard: bag of card, log: bag of card, top: optional card}}
      player: {{coins: int, hand: bag of card, tapped: bag of card, guesses: set of card}}
    play: |
      {set_up}
      p1.tapped = []; log = []; top = none
      repeat 3:
        for p in players:
          deal 1 from deck to p.hand
          p chooses:
            tap(c in p.hand): add c to p.tapped
            untap(c in p.tapped): remove c from p.tapped
            guess(c in card where c not in p.guesses): add c to p.guesses; top = c
            lay(c in p.hand): remove c from p.hand; add c to discard; add c to log
    """
    )
    assert backs(own)["card"]["hut"] == huts


def test_cards_that_come_from_nowhere_are_estimated():
    own = kit(
        """
    kinds: {card: {items: [wound, gift]}}
    state: {player: {coins: int, pile: bag of card}}
    play: |
      repeat 4:
        p1 chooses:
          take(c in card): add c to p1.pile
    """
    )
    assert all(card.quantity.copies >= 4 and card.quantity.is_estimate for card in own.decks[0].cards)


def test_a_deck_is_printed_though_other_cards_name_it_or_no_state_holds_it():
    own = kit(
        """
    kinds:
      quest: {items: {hunter: {doc: A point for each beast.}, scribe: {doc: Three points.}}}
      beast:
        fields: {points: int, counts_for: set of quest}
        items: {fox: {points: 3, counts_for: [hunter], copies: 2}, vole: {points: 1}}
      mood: {items: [calm, cross]}
    state:
      game: {pile: {type: set of quest, start: quest, seen_by: nobody}}
      player: {coins: int, quests: {type: set of quest, seen_by: owner}}
    play: deal 1 from pile to p1.quests
    """
    )
    assert backs(own) == {"quest": {"hunter": 1, "scribe": 1}, "beast": {"fox": 2, "vole": 1}}
    assert list(left_out(own)) == ["mood"] and tables(own)["Terms"] == [["mood", "Calm, Cross"]]


@pytest.mark.parametrize("picking", ["roll aim from goal", "let all_ = goal; draw aim from all_", "aim = most_gold"])
def test_goals_are_cards_however_one_is_picked(picking):
    own = kit(
        f"""
    kinds: {{goal: {{items: {{most_gold: {{doc: Have the most gold.}}, most_land: {{doc: Have the most land.}}}}}}}}
    state: {{game: {{aim: optional goal}}, player: {{coins: int}}}}
    play: {picking}
    """
    )
    assert backs(own) == {"goal": {"most_gold": 1, "most_land": 1}}


def test_goals_that_are_only_names_are_cards_if_they_are_dealt():
    own = kit(
        """
    kinds: {goal: {items: [most_gold, most_land]}}
    state: {game: {aims: list of goal}, player: {coins: int}}
    play: let all_ = goal; deal 1 from all_ to aims
    """
    )
    assert backs(own) == {"goal": {"most_gold": 1, "most_land": 1}}


def test_a_deck_of_numbers_is_cards():
    own = kit(
        """
    state:
      game: {deck: {type: list of int, start: "[1, 2, 2, 9]", seen_by: nobody}}
      player: {coins: int, hand: list of int}
    play: shuffle deck; deal 2 from deck to p1.hand
    """
    )
    assert backs(own) == {"number": {"1": 1, "2": 2, "9": 1}}


def test_a_special_die_is_a_table_and_no_cards():
    own = kit(
        """
    kinds:
      blow:
        fields: {hits: int}
        items: {miss: {hits: 0, copies: 3}, graze: {hits: 1, copies: 2}, wound: {hits: 2, doc: Draw a card.}}
    state: {game: {pool: bag of blow}, player: {coins: int}}
    play: |
      repeat 2:
        pool = []
        repeat 3: roll b from copies(blow); add b to pool
        p1 chooses:
          pass
      if p1.coins > 0: roll rare from [0, 0, 1, 1, 2, 3, 5]
    """
    )
    blow, rare = own.dice
    assert own.decks == [] and "miss" not in token_counts(own) and (blow.count, stand_in(blow)) == (3, 6)
    rows = [["1–3", "miss"], ["4–5", "graze; hits: 1"], ["6", "wound; hits: 2; Draw a card."]]
    assert tables(own)["Blow die: roll a d6 for it"] == rows
    assert list(die_table(rare)) == [
        ("1–2", "0"),
        ("3–4", "1"),
        ("5", "2"),
        ("6", "3"),
        ("7", "5"),
        ("8", "roll again"),
    ]
    assert left_out(own)["blow"].startswith("bring 3 d6")


GRID = """
    board: {cell: {grid: {SIDES}}}
    state: {cell: {stone: optional player}, player: {coins: int}}
    play: A1.stone = p1
"""


def test_a_large_board_is_printed_and_a_huge_one_is_named():
    (board,) = kit(GRID.replace("SIDES", "columns: 40, rows: 40")).boards
    assert board.size == pytest.approx((1000, 1000)) and board.place_width > 20
    huge = kit(GRID.replace("SIDES", "columns: 20, rows: 100"))
    assert huge.boards == [] and "20 by 100" in left_out(huge)["cell"]


def test_terrain_tiles_fit_their_board_and_pieces_have_their_owners_colours():
    own = whole_game("trade_isle")[1]
    tiles = next(deck for deck in own.decks if deck.kind == "terrain")
    assert tiles.outline == "hex" and tiles.size.width == own.boards[0].place_width and own.boards[0].is_to_scale
    assert len({token.colour for token in own.tokens if token.name == "road"}) == 4
    numbers = {token.value: token.quantity.copies for token in own.tokens if token.source == "number"}
    assert numbers == {2: 1, 12: 1} | dict.fromkeys([3, 4, 5, 6, 8, 9, 10, 11], 2)


def test_the_reference_sheet_tells_how_a_board_is_set_up():
    assert tables(whole_game("mancala")[1])["At the start"][0][1].startswith("4: a1, a2, a3, a4, a5, a6, b1")


def test_a_number_that_goes_below_zero_or_far_up_has_a_track_for_that():
    own = kit("play: p1.coins = -7; p2.coins = 450")
    track = own.mats[0].areas[0].content
    assert can_show(track, -7) and can_show(track, 3 * 450) and token_counts(own) == {"coins": 5}


def test_a_game_that_fails_in_play_still_has_a_kit_which_says_so():
    own = kit(CARDS + FOR_EACH_ERA + "      deal 9 from deck[era_1] to p1.hand")
    assert sum(deck.copies for deck in own.decks) == 7 and "trial game stopped" in left_out(own)["the rest of the game"]
