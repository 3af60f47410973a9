"""Judges samples by playing them again, and their frequencies by going through every game."""

from collections import Counter, defaultdict
from fractions import Fraction


def played_afresh(game, steps):
    state = game.start(0, manual_chance=True)
    for step in steps:
        state.apply(step)
    return state


def is_real(sample, seen):
    """Whether its own steps, on a fresh game, lead to it and give the seat the same history, view and moves."""
    fresh = played_afresh(seen.game, sample.steps)
    again = fresh.observe(seen.seat)
    told = (again.history, again.view(), again.legal_moves())
    return fresh.key() == sample.key() and told == (seen.history, seen.view(), seen.legal_moves())


def exact_odds(seen):
    """For each position that the seat cannot tell from the true one: its chance, if every seat moves at random."""
    game, wanted, odds = seen.game, seen.history.splitlines(), defaultdict(Fraction)

    def visit(state, chance):
        if state.player is not None or state.over:
            lines = state.observe(seen.seat).history.splitlines()
            if lines == wanted:
                odds[state.key()] += chance
            if lines == wanted or lines[:-1] != wanted[: len(lines) - 1] or state.over:
                return
        elif (lines := state.observe(seen.seat).history.splitlines()[:-1]) != wanted[: len(lines)]:
            return
        moves = state.legal_moves()
        for step, share in state.chances() or [(move, Fraction(1, len(moves))) for move in moves]:
            (following := state.copy()).apply(step)
            visit(following, chance * share)

    visit(game.start(0, manual_chance=True), Fraction(1))
    total = sum(odds.values())
    return {key: chance / total for key, chance in odds.items()}


def total_variation(odds, keys):
    counts = Counter(keys)
    return float(sum(abs(odds.get(key, 0) - Fraction(counts[key], len(keys))) for key in {*odds, *counts}) / 2)


TRICKS = """
    kinds:
      rank: {items: [low, mid, high, top]}
      suit: {items: [sun, moon, star]}
      card: {combine: [rank, suit]}
    state:
      game:
        deck: {type: set of card, start: card, seen_by: nobody}
        led: optional suit
        turns: int
      player:
        hand: {type: set of card, seen_by: owner}
        played: set of card
    play: |
      for p in players: deal 4 from deck to p.hand
      repeat 4:
        for p in players:
          p chooses:
            play(c in p.hand where led == none or c.suit == led or not any(x.suit == led for x in p.hand)):
              move c from p.hand to p.played
              if led == none then led = c.suit
              turns += 1
        led = none
    result: {score: count(player.played)}
"""
"""The more cards of the suit a rival holds, the less likely was the one that it played."""
TRICKS_SO_FAR = [
    *("low_sun", "low_star", "mid_star", "high_star"),
    *("mid_sun", "low_moon", "high_sun", "top_star"),
    *("play low_sun", "play mid_sun"),
]
