"""Pieces, chains, trials, turns taken at once and the smaller constructs, on both engines, written out and called."""

import pytest
from support import after, checking, game_of, game_of_calls, mistakes, random_states

import charon
from charon._api import machine_of, run_of
from charon.adapters._encoding import Encoding
from charon.adapters._rendering import table_text


@pytest.fixture(params=[(game_of, "python"), (game_of_calls, "python"), (game_of_calls, "native")])
def make(request):
    maker, engine = request.param
    return lambda text, players=None: checking(maker(text, players, engine))


def coins(state):
    return [player["coins"] for player in state.snapshot()["players"]]


ISLAND = """
    board:
      land: {hex: {columns: 5, rows: 5}, in_play: "distance(self, C3) <= 2"}
      spot: {sites: {of: land, edge: path, corner: crossing, rim: true}}
      plot: {grid: {columns: 3, rows: 2, first_row: bottom, letters: small}}
      post: {sites: {of: plot, edge: fence, corner: stake, rim: true}}
    play: p1.coins = 1 if CONDITION else 0
"""


@pytest.mark.parametrize(
    "condition",
    [
        "count(land) == 19 and count(s in spot where s.site == crossing) == 54 and count(spot) == 54 + 72",
        "all(count(s.ends) == (2 if s.site == path else 0) for s in spot) and all(count(c.sites) == 12 for c in land)",
        "path_B1_north_west.ends == [crossing_B1_north, crossing_B1_north_west] and crossing_B1_north.cells == [B1]",
        "longest_path(s in spot where s.site == path and count(s.cells) == 1) == 30",
        "count(s in post where s.site == stake) == 12 and count(s in post where s.site == fence) == 17",
        "step(a1, north) == a2 and offset(a1, 2, 1) == c2 and offset(a2, 0, 1) == none and a2.row == 2",
        "around(a1) == [a2, b2, b1] and count(around(C3)) == 6 and count(around(B1)) == 3",
    ],
)
def test_boards(condition):
    assert coins(game_of(ISLAND.replace("CONDITION", condition)).start(1))[0] == 1


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("extends: countryside\nkinds: {tile: {items: {home_farm: {copies: 0}}}}", {"not-there"}),
        ("extends: coach_roads\nremove: [kinds.town.items.zealby]", {"removed"}),
    ],
)
def test_taking_away_what_the_rules_name_gives_only_true_errors(text, codes):
    assert {found.code for found in mistakes(text) if found.severity == "error"} == codes


def test_a_link_that_is_out_of_play_makes_no_neighbours():
    text = """
        players: 2-3
        kinds:
          town: {items: [ash, bay, elm]}
          road:
            links: town
            fields: {a: town, b: town}
            items: {one: {a: ash, b: bay}, two: {a: bay, b: elm}, short: {a: elm, b: ash}, twin: {a: ash, b: elm}}
            in_play: player_count > 2 or not any(self.parallel)
        play: p1.coins = distance(ash, elm)
    """
    assert [coins(game_of(text, players).start(1))[0] for players in (2, 3)] == [2, 1]


BEASTS = """
    players: 2-3
    params: {bite: 1}
    kinds:
      beast:
        pieces: true
        held_by: self.keeper
        fields: {from_players: list of int}
        copies: count(n in self.from_players where n <= player_count)
        items:
          wolf:
            from_players: [2, 2, 3]
            modifies: {bite: value + self.wounds}
            effects: {"on hit(n)": self.wounds += n, after rest: owner.coins += self.copy}
            moves: {turn: "heal if self.wounds > 0: self.wounds = 0"}
          bear: {from_players: [3]}
    state:
      beast: {wounds: int, keeper: {type: optional player, start: p1}}
      player: {coins: int}
    procedures: {rest: skip}
    play: |
      for b in beast: trigger hit(10 * b.copy) on b for p1
      p1 chooses as turn:
        wait
      p2.coins = p1.bite
      rest()
"""


def test_each_piece_has_its_own_state_and_its_designs_powers(make):
    assert after(make(BEASTS, 2)).legal_moves() == ["wait", "heal wolf_1", "heal wolf_2"]
    assert coins(after(make(BEASTS, 2), "heal wolf_1")) == [1 + 2, 1 + 20]
    assert coins(after(make(BEASTS, 3), "heal wolf_2")) == [1 + 2 + 3, 1 + 10 + 30, 0]
    assert list(after(game_of(BEASTS, 2)).snapshot()["items"]["beast"]) == ["wolf_1", "wolf_2"]


def test_a_card_can_play_another_card(make):
    game = make("""
        kinds:
          card:
            items:
              coin: {effects: {on played: owner.coins += 1}}
              echo:
                effects:
                  on played: |
                    owner chooses:
                      again(c in card, n in 1..3):
                        trigger played on c for next(owner)
                        owner.coins = 10 * owner.coins + n
        play: trigger played on echo for p1
    """)
    assert coins(after(game, "again echo 1", "again echo 2", "again coin 3")) == [31, 12]
    keys = [after(game, f"again echo {n}", "again echo 1").key() for n in (1, 2, 1)]
    assert keys[0] == keys[2] != keys[1]


def test_a_chain_gives_values_and_keeps_its_collections(make):
    game = make("""
        kinds: {card: {numbered: 1..200}}
        procedures:
          backwards(list of int numbers, set of card seen): |
            if not any(numbers) then return [count(seen)]
            let rest = backwards(numbers - [numbers[1]], seen + [next(card_1, 60 * numbers[1])])
            return rest + [numbers[1] * 10 + count(seen)]
        state: {game: {found: list of int}, player: {coins: int}}
        play: found = backwards([1, 2, 3], [])
    """)
    assert game.start(1).snapshot()["game"]["found"] == [3, 32, 21, 10]


def test_a_chain_without_an_end_is_named():
    (found,) = mistakes("procedures: {echo: echo()}\nplay: echo()")
    assert (found.code, found.line) == ("endless-loop", 1) and "`echo` is set off again and again" in found.message


def test_times_seen_counts_equal_positions_only(make):
    game = make("""
        kinds: {card: {items: [a, b]}}
        state:
          game: {pile: list of card, pouch: bag of card, n: int}
          card: {up: bool}
          player: {coins: int}
        play: |
          repeat 300:
            p1.coins = times_seen(pile, pouch, n, card.up)
            p1 chooses:
              flip(c in card): c.up = not c.up
              push(c in card) if count(pile) < 2: add c to pile
              pop if any(pile): remove last(pile) from pile
              swap(c in card): pouch = [c]
              sign: n = -1 - n
    """)
    earlier = []
    for state in random_states(game, 1):
        view = state.snapshot()
        position = view["game"], view["items"]
        assert state.over or coins(state)[0] == 1 + earlier[-200:].count(position)
        earlier.append(position)


def test_a_trial_that_fails_leaves_the_state_as_it_was():
    game = game_of("""
        procedures: {gain: p1.coins += 1}
        measures: {broken: "would(gain(), 1 / p2.coins > 0)"}
        play: "p1 chooses:\\n  wait"
    """)
    state, machine = game.start(1), machine_of(game)
    with pytest.raises(charon.RulesError, match="divides"):
        machine.ask(machine.program.queries.measures["broken"], run_of(state).values())
    assert coins(state) == [0, 0]


def test_an_entry_is_put_in_at_its_position(make):
    text = "state: {game: {row: {type: list of int, start: '[1, 2]'}}, player: {coins: int}}\nplay: "
    game = make(text + "add 7 to row at 2; add 2 of 8 to row at 4; move 1 from row to row at 3")
    assert game.start(1).snapshot()["game"]["row"] == [7, 2, 1, 8, 8]
    assert "nothing can be put at 4 in `row`: its length is 2" in mistakes(text + "add 7 to row at 4")[0].message


def test_a_semicolon_keeps_what_follows_under_the_colon():
    play = "play: |\n  let n: int = 1; for p in players: p.coins = n; if p == p2: p.coins += 5; p.coins += 5\n"
    assert coins(game_of(play).start(1)) == [1, 11]


AT_ONCE = """
    players: 3
    kinds: {gem: {items: [red, blue]}}
    state:
      game: {pot: int, called: set of gem}
      player: {coins: int, luck: list of int, bank: {type: int, for_each: gem}, worn: optional gem}
    play: |
      repeat 2:
        each p in players at once:
          loop:
            roll d from 1..1000
            add d to p.luck
            p chooses:
              take(g in gem) if count(p.luck) < 9:
                p.coins += 1 + pot
                pot += 1
                next(p).bank[g] += 1
                p.worn = g
                add g to called
              done: break
"""


def test_each_seat_reads_the_opening_state_and_its_own_changes(make):
    state = after(make(AT_ONCE), "take red", "take red", "done", "take blue", "done", "done", manual_chance=False)
    view = state.view(2)
    assert coins(state) == [1 + 2, 1, 0] and view["game"] == {"pot": 3, "called": ["red", "blue"]}
    assert [seat["bank"] for seat in view["players"][1:]] == [{"red": 2, "blue": 0}, {"red": 0, "blue": 1}]
    assert [seat["worn"] for seat in view["players"]] == ["red", "blue", None]
    assert "p1 chose: take red" in state.observe(2).history


def test_a_seats_luck_does_not_depend_on_the_others(make):
    game = make(AT_ONCE)
    states = [after(game, *moves, "done", "take red", manual_chance=False) for moves in ([], ["take red"] * 3)]
    lucks = [state.view(1)["players"][1]["luck"] for state in states]
    assert lucks[0] == lucks[1] and len({*lucks[0], *states[0].view(0)["players"][0]["luck"]}) == 3
    assert after(game, *states[1].steps).key() == states[1].key()


def test_a_seat_learns_nothing_of_how_far_the_others_have_got():
    game = game_of(AT_ONCE)

    def given(seat, *moves):
        state = after(game, *moves, manual_chance=False)
        numbers = Encoding(game).observation(state, seat).tolist()
        return state.view(seat), state.observe(seat).history, numbers, table_text(state, seat)

    assert given(2) == given(2, "take red") == given(2, "take blue", "done", "take red")
    assert given(0, "take red", "done") == given(0, "take red", "done", "take blue", "done", "take red")
    assert given(0, "take red", "done") != given(0, "take blue", "done")


@pytest.mark.parametrize("name", ["greedy", "mcts:30"])
def test_bots_play_their_turns_at_once(name):
    state, bot = game_of(AT_ONCE.replace("1..1000", "1..6")).start(1), charon.bot(name, 1)
    while not state.over:
        state.apply(bot.choose(state.observe(state.player)))
    assert min(state.result.scores) > 0
