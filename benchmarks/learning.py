"""How well and how fast bots learn, with 95% intervals. Name parts to run only those: charon, games, kuhn, search.

A bot learns from rules without their strategies, and without the functions that only those use. It has the usual
minute for a large game, and 20 seconds for a small one.
"""

import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pyspiel
from measuring import finish, heading, rates, report
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability
from strength import share, simulated

import charon
from charon._api import rules_of
from charon._base.cores import local_cores
from charon._bots.learning.course import Plan, learn
from charon._bots.learning.learner import Learner
from charon._compiler.checked import checked
from charon._source.merge.files import Files, bundled, find
from charon._tools.lab.statistics import rate

FOLDER = Path(tempfile.mkdtemp(prefix="charon-bots-"))
DRAWN_BY_GOOD_PLAY = ("tic_tac_toe",)
SLOW_TO_SEARCH = ("chess", "coach_roads", "countryside", "market_town", "spell_duel", "three_ages", "trade_isle")
WITH_A_SENSIBLE_STRATEGY = (*SLOW_TO_SEARCH, "mosaic")


@cache
def without_strategies(name: str, players: int | None = None) -> charon.Game:
    path, removed = FOLDER / f"{name}.yaml", [f"strategies.{one}" for one in rules_of(charon.load(name)).strategies]
    while True:
        path.write_text(f"extends: {name}\n" + f"remove: [{', '.join(removed)}]\n" * bool(removed))
        source = checked(find(str(path)), [], {}, Files())
        unused = [re.search("`(.*?)`", found.message)[1] for found in source.warnings if found.code == "unused"]
        if not (functions := [f"functions.{one}" for one in unused if one in source.rules.functions]):
            return charon.load(path, players, engine="native")
        removed += functions


@cache
def learned(name: str, players: int | None = None, games: int | None = None, seed: int = 1) -> str:
    path = FOLDER / f"{name}_{players}_{seed}.bot"
    plan = Plan(games, 60 if name in (*WITH_A_SENSIBLE_STRATEGY, "hex") else 20, seed, local_cores())
    path.write_text(learn(without_strategies(name, players), plan).bot.text())
    return str(path)


def points(name: str, bot: str, rival: str, players: int, games: int) -> float:
    bots = simulated(name, ",".join([bot] + [rival] * (players - 1)), games)["bots"]
    return bots[0]["win_rate"] * games


def of_charon() -> None:
    for players, least in ((4, 60), (2, 75)):
        for seed in (1, 2, 3):
            won = points("charon", learned("charon", players, 40_000, seed), "steady", players, 600)
            share(f"Charon for {players}, 40,000 games, seed {seed}: against `steady`", won, 600, least)
    with ThreadPoolExecutor(1) as thread:
        learner, start = (
            Learner(without_strategies("charon", 4), 1, None, thread, 1),
            without_strategies("charon", 4).start(1),
        )
        for _ in range(100):
            learner.step(learner.batch, 0)
        steps, playouts = rates(lambda n: [learner.step(16, 0) for _ in range(n)], lambda n: start.playouts(n, 1))
    text = f"{16 * steps:,.0f} against {playouts:,.0f}: 1/{playouts / steps / 16:.0f}"
    report(
        ["Charon for 4: games of learning a second on a core, against playouts", "", text], 16 * steps / playouts, 0.005
    )


def of_every_game() -> None:
    for name in [name for name in sys.argv[2:] if name in bundled()] or bundled():
        game = charon.load(name)
        if name == "wildfire":  # it has one side
            continue
        strategies, bot = list(rules_of(game).strategies), learned(name)
        for rival in strategies[:1] if name in WITH_A_SENSIBLE_STRATEGY else ():
            against(name, bot, rival, 60 if name == "chess" else 300)
        searches = 12 if name in SLOW_TO_SEARCH else 24 if name in ("charon", "mosaic") else 96
        if not against(name, bot, "mcts:200", searches):
            against(name, f"mcts:200:{bot}", "mcts:200", searches)


def against(name: str, bot: str, rival: str, games: int) -> bool:
    """Gives whether it has clearly more than an even share."""
    players = charon.load(name).players
    value, low, high = rate(points(name, bot, rival, players, games), games)
    title = f"{name} for {players}: {'search with ' * bot.startswith('mcts')}the learner against `{rival}`"
    least = round(100 / players + 0.1 * (name not in DRAWN_BY_GOOD_PLAY), 1)
    is_settled = low > 1 / players or bot.startswith("mcts") or rival != "mcts:200"
    cells = [title, str(games), f"{value:.1%} ({low:.1%} to {high:.1%})"]
    report(cells, 100 * value, least if is_settled else None, unit="%")
    return low > 1 / players


def of_kuhn() -> None:
    ours, theirs, bot = charon.load("kuhn_poker"), pyspiel.load_game("kuhn_poker"), charon.bot(learned("kuhn_poker"))
    table, cards = policy.TabularPolicy(theirs), ("jack", "queen", "king")
    for key in table.state_lookup:
        card, actions = int(key[0]), key[1:]
        state, seat = ours.start(1, manual_chance=True), len(actions) % 2
        for dealt in (card, (card + 1) % 3)[:: 1 - 2 * seat]:
            state.apply(f"chance {cards[dealt]}")
        for action in actions:
            state.apply("bet" if action == "b" else "pass")
        bets = bot.odds(state.observe(seat))["bet"]
        table.policy_for_key(key)[:] = [1 - bets, bets]
    ratio = exploitability.exploitability(theirs, table) / exploitability.exploitability(
        theirs, policy.UniformRandomPolicy(theirs)
    )
    report(["Kuhn poker: exploitability, against uniform play's", "", f"{ratio:.3f}×"], ratio, most=0.25)


def of_search() -> None:
    bot = learned("charon", 2, 40_000, 1)
    share(
        "Charon for 2: `mcts:200` with the learner, against the learner",
        points("charon", f"mcts:200:{bot}", bot, 2, 100),
        100,
        60,
    )


PARTS = {"charon": of_charon, "games": of_every_game, "kuhn": of_kuhn, "search": of_search}

if __name__ == "__main__":
    heading("match", "games", "result")
    for part in [name for name in sys.argv[1:2] if name in PARTS] or PARTS:
        PARTS[part]()
    finish()
