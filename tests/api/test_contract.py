"""What every bundled game and variant must do. A new one gets these tests by being in the folder."""

import copy
import json
import pickle
import random
from itertools import islice

import pytest
from support import GAMES, LONG, SHORTER, THOROUGH, VARIANTS, loaded, player_counts, random_states
from support.real_games import is_real

import charon
from charon._agents.specs import BotSpec
from charon._api import machine_of, rules_of, run_of
from charon._base.rng import derive
from charon._match.match import Match

every_game = pytest.mark.parametrize("name", GAMES + VARIANTS)


def seeds(name, count):
    """Pairs of a seed and `manual_chance`, which is on for the last. A large game or a variant gets only two."""
    seeded = 1 if name in LONG or name in VARIANTS else count - 1
    return [*((seed, False) for seed in range(seeded * THOROUGH)), (count - 1, True)]


def test_the_folder_is_listed():
    assert len(GAMES) >= 12 and len(VARIANTS) >= 6 and "buildings" not in GAMES


@every_game
def test_it_checks_without_a_warning_and_its_tests_reach_every_line(name, cli):
    assert cli("check", "--strict", name).status == 0
    ran = cli("test", name, "--coverage", "--format", "json")
    assert ran.status == 0 and ran.json["tests"] and ran.json["coverage"]["never_ran"] == []


@every_game
def test_random_games_keep_the_contract(name):
    for players in {player_counts(name)[0], player_counts(name)[-1]}:
        for state in random_states(loaded(name, players), players, manual_chance=True):
            moves, chances = state.legal_moves(), state.chances()
            assert len(set(moves)) == len(moves)
            assert (bool(moves), bool(chances)) == (state.player is not None, state.player is None and not state.over)
            assert not chances or sum(odds for _, odds in chances) == 1
        result = state.result
        assert len(result.scores) == players and min(result.ranks) == 1 and sum(result.wins) in (0, pytest.approx(1))
        assert json.loads(json.dumps(state.snapshot())) == state.snapshot()
        assert pickle.loads(pickle.dumps(state)).snapshot() == copy.deepcopy(state).snapshot() == state.snapshot()


@every_game
def test_the_engines_give_the_same_game_state_for_state(name):
    players = player_counts(name)[-1]
    games = [loaded(name, players, engine) for engine in ("python", "native")]
    for seed, is_manual in seeds(name, 4):
        for one, other in zip(*(random_states(game, seed, is_manual) for game in games), strict=True):
            assert run_of(one).values() == run_of(other).values()
            assert (one.legal_moves(), one.chances(), one.player) == (
                other.legal_moves(),
                other.chances(),
                other.player,
            )
    assert games[0].start(5).playouts(8, seed=9) == games[1].start(5).playouts(8, seed=9)
    assert games[0].start(5, True).playouts(3, seed=9) == games[1].start(5, True).playouts(3, seed=9)
    for name in rules_of(games[0]).strategies:
        ours, theirs = (
            machine.playouts(machine.start((2, False)), 2, 3, [machine.program.queries.strategies[name]] * players)
            for machine in map(machine_of, games)
        )
        assert ours == theirs


@every_game
def test_draws_made_by_hand_from_the_seed_give_the_same_game_and_history(name):
    game = loaded(name)
    match = Match(game, 11, [BotSpec("random")] * game.players)
    match.let_bots_play()
    state, bots = game.start(11), [charon.bot("random", derive(11, seat)) for seat in range(game.players)]
    while not state.over:
        state.apply(bots[state.player].choose(state.observe(state.player)))
    assert state.snapshot() == match.state.snapshot()
    assert state.observe(0).history == match.state.observe(0).history


@every_game
def test_a_sample_has_the_seats_view_moves_and_history_and_can_be_played_out(name):
    game = loaded(name, min(3, player_counts(name)[-1]) if name != "hearts" else 4, "native")
    stream, compared, steps = random.Random(1), 0, 150 * THOROUGH if name in LONG else 400
    for seed, is_manual in seeds(name, 3):
        for at, state in enumerate(islice(random_states(game, seed, is_manual), steps)):
            if at < 14 or stream.random() < 0.08:
                seen = state.observe(
                    state.player if state.player is not None and at % 3 else stream.randrange(game.players)
                )
                sample = seen.sample(seed)
                assert is_real(sample, seen)
                compared += 1
                if state.player is not None:
                    machine_of(game).check_invariants(run_of(sample).values())
        assert sample.playouts(1, seed).games == 1
    assert compared >= 10


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("bots", ["greedy", "mcts:3"])
def test_the_search_bots_can_play_it(name, bots, cli):
    if name in LONG:
        bot = charon.bot(bots, 1)
        for state in islice(random_states(loaded(name, engine="native"), 1), 0, 60, 6):
            assert state.over or bot.choose(state.observe(state.player)) in state.legal_moves()
        return
    settings = [word for param, value in SHORTER.get(name, {}).items() for word in ("--set", f"{param}={value}")]
    ran = cli("run", name, "--bots", bots, "--seed", 1, "--format", "json", *settings)
    assert ran.status == 0 and 1 in ran.json["ranks"]
