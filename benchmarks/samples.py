"""Whether samples are real and fair, and what they cost."""

import random
import statistics
import sys
import time
from pathlib import Path

from measuring import finish, heading, rates, report

import charon
from charon._agents.mcts_bot import MOST_CHANGES, MOST_SAMPLES
from charon._api import determinizations_of, knowledge_of, machine_of, run_of, was_only_near
from charon._base.rng import RandomStream
from charon._source.merge.files import bundled

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))
from support import after, game_of, random_states  # noqa: E402
from support.real_games import TRICKS, TRICKS_SO_FAR, exact_odds, played_afresh, total_variation  # noqa: E402

SAMPLES = 10_000
SAMPLES_A_DECISION = 50
LARGE = (
    "chess",
    "coach_roads",
    "coral_reef",
    "countryside",
    "hill_farm",
    "mosaic",
    "spell_duel",
    "three_ages",
    "trade_isle",
)
"""So many samples of these would take hours. The tests check some."""


def impossible(game: charon.Game) -> int:
    """Each is played again from the start, and its history worked out afresh. The nearest counts as impossible."""
    knowledge = knowledge_of(game)
    machine = machine_of(game)
    stream = random.Random(1)
    found = wrong = 0
    for seed in range(SAMPLES):
        for state in random_states(game, seed):
            if state.over or stream.random() > 0.1:
                continue
            seat = stream.randrange(game.players)
            history = state.observe(seat).history
            with knowledge.sampler(run_of(state), seat) as sampler:
                samples = sampler.samples(RandomStream(found), SAMPLES_A_DECISION - 1, 5 * SAMPLES_A_DECISION)
                samples += sampler.samples(RandomStream(found))
            wrong += SAMPLES_A_DECISION - len(samples)
            for sample in samples:
                run = machine.start((0, True))
                for answer in sample.answers or ():
                    run.answer(answer)
                is_there = machine.keys.of(run.values()) == machine.keys.of(sample.memory)
                if not is_there or knowledge.history(run, seat) != history:
                    wrong += 1
            if (found := found + SAMPLES_A_DECISION) >= SAMPLES:
                return wrong
    raise AssertionError("the games have too few decisions")


def cost(name: str, players: int, games: int) -> float:
    """Of the samples that a search draws for one decision, in native playouts of Charon for four."""
    game = charon.load(name, players, engine="native")
    yardstick = charon.load("charon", 4, engine="native").start(1)
    game.start(0).observe(0).sample(0)
    costs = []
    for seed in range(games):
        taken = []
        for state in random_states(game, seed):
            if state.player == seed % players:
                began = time.perf_counter()
                determinizations_of(seen := state.observe(state.player), RandomStream(seed), MOST_SAMPLES, MOST_CHANGES)
                taken.append(time.perf_counter() - began)
                assert not was_only_near(seen)
        costs.append(statistics.mean(taken) * rates(lambda n: yardstick.playouts(n, 1), rounds=3)[0])
    return statistics.mean(costs)


def main() -> None:
    heading("samples", "measured")
    files = [
        *(name for name in bundled() if name not in LARGE),
        *(ROOT / "examples" / f"{name}.yaml" for name in ("five_dice", "last_letter")),
        ROOT / "tests/data/hints.yaml",
    ]
    games = [charon.load(file, engine="native") for file in files]
    for file, game in zip(files, games, strict=True):
        if Path(file).stem in ("charon", "market_town", "last_letter"):
            game = charon.load(file, 4, engine="native")
        wrong = impossible(game)
        report([f"impossible in {SAMPLES:,}: {Path(file).stem} for {game.players}", str(wrong)], wrong, most=0, unit="")

    seen = after(game_of(TRICKS, engine="native"), *TRICKS_SO_FAR).observe(0)
    keys = [played_afresh(seen.game, seen.sample(seed).steps).key() for seed in range(SAMPLES)]
    variation = total_variation(exact_odds(seen), keys)
    report(
        ["total variation from the exact odds, in a small game of tricks", f"{variation:.3f}"],
        variation,
        most=0.05,
        unit="",
    )

    for name, count in (("charon", 6), ("hearts", 20), ("market_town", 6)):
        playouts = cost(name, 4, count)
        title = f"{MOST_SAMPLES} for a decision of {name} for 4, in native playouts of Charon"
        report([title, f"{playouts:,.0f}"], playouts, most=2_000, unit="")
    finish()


if __name__ == "__main__":
    main()
