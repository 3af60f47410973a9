"""Every value stays inside the bounds that lowering has worked out for it."""

import pytest
from support import GAMES, LONG, VARIANTS, checking, game_of, player_counts, random_states

import charon
from charon._api import machine_of
from charon._machine.python.checking import OutOfBounds
from charon._program import expr


@pytest.mark.parametrize("name", [*GAMES, *VARIANTS])
def test_in_the_bundled_games_and_their_queries(name):
    game = checking(charon.load(name, player_counts(name)[0 if name in LONG else -1], engine="python"))
    machine = machine_of(game)
    for policy in (None, *machine.program.queries.strategies.values()):
        totals = machine.playouts(machine.start((1, False)), 2, 1, [policy] * game.players)
        assert len(totals.scores) == game.players
    *_, last = random_states(game, 1, manual_chance=True)
    assert last.view(0)["over"]


def test_a_wrong_bound_is_found(monkeypatch):
    rules = "play: |\n  roll a from 1..6\n  roll b from 1..6\n  p1.coins = max(a, b)"
    assert checking(game_of(rules)).start(1).over
    monkeypatch.setattr(expr, "greatest", lambda a, b: expr.Expr("max", (a, b), 7, 8))
    with pytest.raises(OutOfBounds, match=r"`max` is \d, outside 7..8"):
        checking(game_of(rules)).start(1)
