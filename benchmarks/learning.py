"""How strong the league's champions are, with 95% intervals.

    python benchmarks/learning.py [--busy] [PART [GAME ...]]

The parts are the keys of PARTS. A bot learns for a minute on two cores, from rules without their strategies and
without the functions that only those use. With --busy it gets two minutes of one core's processor time instead, so
that other work on the machine does not weaken it. `opponents/` has bots of format 1, each made in that second way by
a single policy network with no memory and no search.
"""

import gzip
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from measuring import finish, heading, report

import charon
from charon._agents.bot_file import BotFile, parse_bot
from charon._agents.league.league import LeagueConfig, learn
from charon._agents.learned import playing_agent
from charon._agents.registry import learned_bot
from charon._agents.search.solver import Solver, is_deterministic
from charon._agents.training.config import TrainConfig
from charon._api import rules_of
from charon._compiler.checked import examine
from charon._source.merge.files import BUNDLED, Files, find

HERE = Path(__file__).resolve().parent
FOLDER = Path(os.environ.get("BOTS") or tempfile.mkdtemp(prefix="charon-bots-"))
"""Bots that are there already are used again."""
IS_BUSY = "--busy" in sys.argv
WORDS = [word for word in sys.argv[1:] if word != "--busy"]
JOBS, SECONDS = (1, 120) if IS_BUSY else (2, 60)
LARGER_FOR_TWO = (
    *("charon", "chess", "coach_roads", "connect_four", "countryside"),
    *("hex", "mancala", "market_town", "mosaic", "spell_duel"),
)
OTHER_RULES = {
    "five_dice": HERE.parent / "examples" / "five_dice.yaml",
    "hints": HERE.parent / "tests" / "data" / "hints.yaml",
    "nim": HERE / "planted" / "nim.yaml",
    "salon": HERE / "held_out" / "salon.yaml",
    "summit": HERE / "held_out" / "summit.yaml",
}
SECONDS_A_MATCH, FEWEST_DEALS, MOST_DEALS = 12, 20, 1_000
MakeBot = Callable[[int], object]


@cache
def rules(name: str, **params: int) -> charon.Game:
    return charon.load(OTHER_RULES.get(name, name), params=params, engine="native")


@cache
def without_strategies(name: str) -> charon.Game:
    base = name
    if name in OTHER_RULES:
        (FOLDER / (base := f"{name}.yaml")).write_bytes(OTHER_RULES[name].read_bytes())
    path, removed = FOLDER / f"bare_{name}.yaml", [f"strategies.{one}" for one in rules_of(rules(name)).strategies]
    while True:
        path.write_text(f"extends: {base}\n" + f"remove: [{', '.join(removed)}]\n" * bool(removed))
        checker, diagnostics, _ = examine(find(str(path)), [], {}, Files())
        unused = [re.search("`(.*?)`", found.message)[1] for found in diagnostics if found.code == "unused"]
        if not (functions := [f"functions.{one}" for one in unused if one in checker.rules.functions]):
            return charon.load(path, engine="native")
        removed += functions


@cache
def champion(name: str, minutes: int = 1) -> BotFile:
    path = FOLDER / f"{name}_{minutes}.bot"
    if not path.exists():
        result = learn(without_strategies(name), LeagueConfig(None, SECONDS * minutes, JOBS, training=TrainConfig(1)))
        for one in result.rounds:
            shares = ", ".join(f"{own.member} {own.against_leader.share:.0%}" for own in one.standings)
            print(f"{name}: {one.games:,} games; {shares}", file=sys.stderr)
        path.write_text(result.bot_file().text())
    return parse_bot(path.name, path.read_bytes())


def playing(file: BotFile, search: str = "") -> MakeBot:
    return lambda seed: learned_bot(f"{search}a.bot", seed, file)


def named(name: str) -> MakeBot:
    return partial(charon.bot, name)


def earlier_bot(name: str) -> MakeBot:
    return playing(parse_bot(name, gzip.decompress((HERE / "opponents" / f"{name}.bot.gz").read_bytes())))


def play(game: charon.Game, makers: list[MakeBot], deal: int, opening: int = 0) -> charon.Result:
    state, opener = game.start(deal), charon.bot("random", deal)
    bots = [make(100 * deal + seat) for seat, make in enumerate(makers)]
    while not state.over:
        bot = opener if opening > 0 else bots[state.player]
        state.apply(bot.choose(state.observe(state.player)))
        opening -= 1
    return state.result


def over_deals(measure: Callable[[int], float], seconds: float = SECONDS_A_MATCH) -> tuple[float, float, int]:
    """The mean, the half width of its interval, and the number of deals."""
    values = [measure(0)]  # which also compiles
    deadline = time.perf_counter() + seconds
    while len(values) < FEWEST_DEALS or len(values) < MOST_DEALS and time.perf_counter() < deadline:
        values.append(measure(len(values)))
    return statistics.fmean(values), 2 * statistics.stdev(values) / len(values) ** 0.5, len(values)


def in_each_seat(name: str, one: MakeBot, other: MakeBot, value: Callable, deal: int, opening: int = 0) -> float:
    game = rules(name)
    seats = range(game.players)
    results = (play(game, [one if at == seat else other for at in seats], deal, opening) for seat in seats)
    return statistics.fmean(value(result, seat) for seat, result in enumerate(results))


def share_of_the_win(result: charon.Result, seat: int) -> float:
    return result.wins[seat] if any(result.wins) else 1 / len(result.wins)


def match(name: str, title: str, one: MakeBot, other: MakeBot, **target: float) -> float:
    """Each deal is played from every seat. A game without chance opens with two random moves, or it would repeat."""
    opening = 2 if is_deterministic(rules(name)) and name in LARGER_FOR_TWO and "most" not in target else 0
    share, reach, deals = over_deals(partial(in_each_seat, name, one, other, share_of_the_win, opening=opening))
    players = rules(name).players
    cells = [f"{name} for {players}: {title}", str(deals * players), f"{share:.1%} ± {100 * reach:.1f}"]
    # "No worse" is missed only if the whole interval lies below an even share.
    judged = share + reach if target.get("least") == round(100 / players, 1) else share
    report(cells, 100 * judged, unit="%", **target)
    return share


def points(name: str, title: str, measure: Callable[[int], float], least: float | None) -> None:
    mean, reach, deals = over_deals(measure)
    report([f"{name}: {title}", f"{deals} deals", f"{mean:.2f} ± {reach:.2f}"], mean, least, unit="")


def chosen(names: object) -> list[str]:
    return [name for name in names if name in WORDS[1:] or not WORDS[1:]]


def against_strategies(name: str) -> None:
    bot = playing(champion(name), "mcts:0.1s:" if name == "chess" else "")
    for strategy in rules_of(rules(name)).strategies if rules(name).players == 2 else ():
        match(name, f"against `{strategy}`", bot, named(strategy), least=70)


def of_strategies() -> None:
    for name in chosen(sorted(path.stem for path in BUNDLED.glob("*.yaml"))):
        if (game := charon.load(name)).players == 2 and rules_of(game).strategies:
            against_strategies(name)


def of_earlier_bots() -> None:
    shares = {}
    for name in chosen(sorted(path.name.split(".")[0] for path in (HERE / "opponents").glob("*.bot.gz"))):
        game, bots = rules(name), (playing(champion(name)), earlier_bot(name))
        title = f"the {champion(name).member}, against format 1"
        if game.players == 1:
            points(name, f"{title}, in games won", partial(wins_more, game, *bots), 0)
        elif rules_of(game).outcome.payoff:
            payoff = partial(in_each_seat, name, *bots, payoff_above_the_mean)
            points(name, f"{title}, in payoff above the mean", payoff, 0)
        else:
            shares[name] = match(name, title, *bots, least=round(100 / game.players, 1))
    if shares.keys() >= set(LARGER_FOR_TWO):
        count = sum(shares[name] >= 0.65 for name in LARGER_FOR_TWO)
        report(["larger games for two with 65% or more", "", f"{count} of {len(LARGER_FOR_TWO)}"], count, 7, unit="")


def payoff_above_the_mean(result: charon.Result, seat: int) -> float:
    return result.payoffs[seat] - statistics.fmean(result.payoffs)


def wins_more(game: charon.Game, one: MakeBot, other: MakeBot, deal: int) -> float:
    return play(game, [one], deal).wins[0] - play(game, [other], deal).wins[0]


def of_held_out_games() -> None:
    """Nothing was tuned on these."""
    for name in chosen(("salon", "summit")):
        against_strategies(name)


def of_scores() -> None:
    def score(name: str, deal: int) -> float:
        return play(rules(name), [playing(champion(name))] * rules(name).players, deal).scores[0]

    for name in chosen(targets := {"five_dice": 232, "hints": 12}):
        points(name, "the mean score", partial(score, name), targets[name])


def of_hearts() -> None:
    def points_saved(deal: int) -> float:
        search, seat = named("mcts:200"), deal % 4
        ours = play(rules("hearts"), [playing(champion("hearts")) if at == seat else search for at in range(4)], deal)
        return play(rules("hearts"), [search] * 4, deal).scores[seat] - ours.scores[seat]

    mean, reach, deals = over_deals(points_saved, 5 * SECONDS_A_MATCH)
    title = "hearts: points a hand fewer than `mcts:200`"
    report([title, f"{deals} deals", f"{mean:.2f} ± {reach:.2f}"], mean, 1, unit="")


def of_exploits() -> None:
    for name in chosen(("connect_four", "mancala")):
        game, file = without_strategies(name), champion(name)
        victim = playing_agent(file, game, more_evaluations=20_000)
        rival = learn(game, LeagueConfig(None, SECONDS, JOBS, training=TrainConfig(2), rivals=[victim])).bot_file()
        title = "a league that practised against `mcts:200` with the champion"
        match(name, title, playing(rival), playing(file, "mcts:200:"), most=60)


def of_proofs() -> None:
    cases = [
        ("nim", {}, 1, 1),
        ("connect_four", {"columns": 5, "rows": 4}, None, 60),
        ("connect_four", {"columns": 6, "rows": 4}, 1, 60),
    ]
    for name, params, winner, most in cases:
        solver, began = Solver(rules(name, **params)), time.perf_counter()
        solution = solver.solve(2 * most)
        seconds = time.perf_counter() - began if solution and solution.winner == winner else float("inf")
        title = f"a proof of {name} {' × '.join(map(str, params.values()))}"
        report([title, "", f"{seconds:.2f} s"], seconds, most=most, unit=" s")


def of_longer_runs() -> None:
    for name in chosen(("charon", "market_town", "spell_duel")):
        match(name, "ten minutes against one", playing(champion(name, 10)), playing(champion(name)), least=60)


def of_a_cluster() -> None:
    from distributed import LocalCluster

    games = []
    for workers in (1, 2):
        with LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None) as cluster:
            for seconds in (1, 20):  # the first run compiles
                result = learn(rules("hearts"), LeagueConfig(None, seconds, 1, cluster.scheduler_address))
            games.append(result.games / result.seconds)
    ratio = games[1] / games[0]
    report(["hearts: games learned from, two Dask workers against one", "", f"{ratio:.2f}×"], ratio, 1.7)


PARTS = {
    "strategies": of_strategies,
    "format_1": of_earlier_bots,
    "held_out": of_held_out_games,
    "scores": of_scores,
    "hearts": of_hearts,
    "exploits": of_exploits,
    "proofs": of_proofs,
    "longer": of_longer_runs,
    "cluster": of_a_cluster,
}

if __name__ == "__main__":
    if IS_BUSY:
        time.perf_counter = time.process_time
    heading("match", "games", "result")
    for part in WORDS[:1] or PARTS:
        PARTS[part]()
    finish()
