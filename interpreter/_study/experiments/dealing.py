"""Finds out, from random games, how an item comes up: which draws bring it to which seat, and which moves offer it."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from statistics import fmean
from typing import NamedTuple

from ..._agents.action_groups import ITEM, NO_GROUP, OPTION, written_name
from ..._agents.commitment import NOT_STEERED, SLOTS_A_POINT, DealTable
from ..._agents.memory.augmented import AugmentedGame
from ..._base.diagnostics import RulesError
from ..._base.rng import RandomStream
from ..._program.code import YIELD_POINT
from .catalogue import Catalogue
from .interactions import Item

_GAMES = 120
_MOST_STEPS = 150_000
_USUALLY_OFFERED = 0.8
_MOST_GATEWAYS = 2
_FEWEST_DRAWS = 8
_ABOVE_CHANCE = 0.2
_LONG_DRAFT, _ABOVE_CHANCE_IN_A_DRAFT, _SLOTS_AROUND = 40, 0.02, 12
_OF_THE_BEST_SLOT = 0.7


class Dealing(NamedTuple):
    table: DealTable
    dealt: set[int]
    """The subjects that a seat is offered only if the draws bring them."""
    offered: set[int]
    gateways: dict[int, list[int]]
    """By subject: the few others, if there are such, after which it is nearly always first offered."""


class _Draw(NamedTuple):
    point: int
    number: int
    subject: int
    reached: frozenset[int]
    """The seats that were first offered its item afterwards."""


def dealing_for(game: AugmentedGame, catalogue: Catalogue, subjects: dict[Item, int]) -> Dealing:
    """`subjects` has the one that stands for each item."""
    first_outcomes, outcome_groups = array("q"), array("q")
    by_name = {(item.kind.name, item.name): subject for item, subject in subjects.items()}
    for point in game.program.yield_points:
        first_outcomes.append(len(outcome_groups) - point.outcomes.start)
        if kind := point.drawn and point.drawn.item_kind:
            for outcome in point.outcomes:
                name = written_name(kind, outcome) if outcome >= 0 else ""
                outcome_groups.append(by_name.get((kind.as_written.name, name), NO_GROUP))
    table = DealTable(array("q", [NOT_STEERED] * len(first_outcomes)), first_outcomes, outcome_groups, array("q"))
    pilot = _Pilot(game, catalogue, table)
    draws, chance_of_an_offer = pilot.play() if subjects else ([], {})
    scarce = [draw for draw in draws if chance_of_an_offer[draw.subject] < _USUALLY_OFFERED]
    offered, steered = {subject for subject, chance in chance_of_an_offer.items() if chance}, set()
    for number, reaches in _reaches(scarce, chance_of_an_offer, game.program.players):
        table.first_slots[number] = len(table.reaches)
        table.reaches.extend(reaches)
        steered.add(number)
    return Dealing(table, {draw.subject for draw in scarce if draw.point in steered}, offered, pilot.gateways())


class _Pilot:
    def __init__(self, game: AugmentedGame, catalogue: Catalogue, table: DealTable) -> None:
        self._game = game
        self._table = table
        self._subject_of = cache(lambda move: catalogue.subjects.of(move, ITEM))
        self._draws: list[_Draw] = []
        self._offers = Counter[int]()
        self._steps = 0
        self._catalogue = catalogue
        self._moves_before = defaultdict[int, Counter[int]](Counter)

    def gateways(self) -> dict[int, list[int]]:
        found = {}
        for subject, before in self._moves_before.items():
            likeliest = before.most_common(_MOST_GATEWAYS)
            if sum(count for _, count in likeliest) >= _USUALLY_OFFERED * before.total():
                found[subject] = [other for other, _ in likeliest if other != NO_GROUP]
        return found

    def play(self) -> tuple[list[_Draw], dict[int, float]]:
        games = 0
        while games < _GAMES and self._steps < _MOST_STEPS:
            games += 1
            with suppress(RulesError):  # the matches report it
                self._play_game(games)
        seats = games * self._game.program.players
        return self._draws, defaultdict(float, {subject: count / seats for subject, count in self._offers.items()})

    def _finest_subject(self, move: int) -> int:
        item = self._subject_of(move)
        return self._catalogue.subjects.of(move, OPTION) if item == NO_GROUP else item

    def _play_game(self, seed: int) -> None:
        run, stream, chance = self._game.machine.start((seed, True), True), RandomStream(seed), [seed]
        drawn, numbers = list[tuple[int, int, int, int]](), Counter[int]()
        first_offers: list[dict[int, int]] = [{} for _ in range(self._game.program.players)]
        last_move = NO_GROUP
        while not run.over and self._steps < 2 * _MOST_STEPS:
            self._steps += 1
            if run.player is not None:
                moves = run.legal_numbers()
                seat, move = run.player, stream.pick(moves)
                for subject in set(map(self._subject_of, moves)) - first_offers[seat].keys():
                    first_offers[seat][subject] = self._steps
                    self._moves_before[subject][last_move] += 1
                run.answer(move)
                last_move = self._finest_subject(move) if run.player == seat else NO_GROUP
                continue
            point, outcome = run.memory[YIELD_POINT], run.drawn_number(chance)
            if run.yield_point.drawn and run.yield_point.drawn.item_kind:
                subject = self._table.outcome_groups[self._table.first_outcomes[point] + outcome]
                drawn.append((point, min(numbers[point], SLOTS_A_POINT - 1), subject, self._steps))
                numbers[point] += 1
            run.answer(outcome)
        for point, number, subject, step in drawn:
            if subject != NO_GROUP:
                reached = (seat for seat, offers in enumerate(first_offers) if offers.get(subject, 0) > step)
                self._draws.append(_Draw(point, number, subject, frozenset(reached)))
        for offers in first_offers:
            self._offers.update(offers.keys())


def _reaches(draws: list[_Draw], chance: dict[int, float], players: int) -> Iterator[tuple[int, list[int]]]:
    """For each yield point that deals to some seat: by slot, the seats that it deals to."""
    by_point = defaultdict[int, defaultdict[int, list[_Draw]]](lambda: defaultdict(list))
    for draw in draws:
        by_point[draw.point][draw.number].append(draw)
    for point, slots in sorted(by_point.items()):
        gains = {
            (number, seat): fmean((seat in draw.reached) - chance[draw.subject] for draw in own)
            for number, own in slots.items()
            for seat in range(players)
            if len(own) >= _FEWEST_DRAWS
        }
        least = max(_ABOVE_CHANCE, _OF_THE_BEST_SLOT * max(gains.values(), default=0))
        if len(slots) > _LONG_DRAFT and 10 * sum(gain >= least for gain in gains.values()) < len(slots):
            gains = _smoothed(gains)
            least = max(_ABOVE_CHANCE_IN_A_DRAFT, max(gains.values(), default=0) / 2)
        reaches = [0] * SLOTS_A_POINT
        for (number, seat), gain in gains.items():
            reaches[number] |= (gain >= least) << seat
        if any(reaches):
            yield point, reaches


def _smoothed(gains: dict[tuple[int, int], float]) -> dict[tuple[int, int], float]:
    """In a long draft, a random player seldom gets to use what it is offered. The gain shows only over many slots."""
    steps = range(-_SLOTS_AROUND, _SLOTS_AROUND + 1)
    return {
        (number, seat): fmean(gains[number + step, seat] for step in steps if (number + step, seat) in gains)
        for number, seat in gains
    }
