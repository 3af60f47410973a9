"""Paired play: a position is played on twice with the same draws, with a move and without it. The methods are kernels.

Positions are picked by lot as a game goes, never by what follows. So the game itself can serve as one of each pair.
"""

from dataclasses import dataclass

from ..._agents.action_groups import DETAIL, ITEM, NO_GROUP, OPTION, ActionGroups
from ..._agents.reward import ONE, TerminalReward
from ..._agents.rollout import Rollout
from ..._machine.jit.intrinsics import Cells, below, copy_cells
from ..._machine.status import FAILED

MOST_TRIALS = 64
SUBJECT, GAIN, WINS, LEAD, _AT, _STREAMS = range(6)
"""A trial's cells. The three after the subject are the outcome with it, less the outcome without."""
OFFERED, TAKEN, BY_CHANCE, RIVALS, MADE, FIT_FOR_A_TRIAL, COUNTS = range(7)
"""Of a subject: the decisions at which it had a rival, those at which it was taken, how many of them random play would
take (in ONEs), the sum of its rivals, all the times that it was chosen, and the decisions that could become trials."""
_LONGEST_TURN = 20
WHOLE_GAME = 1 << 30
"""The patience of one who passes a scarce item by."""


def trial_size(players: int) -> int:
    return _STREAMS + players


@dataclass
class Forks:
    """`odds` has, by subject and out of ONE, the chance that a decision which offers it becomes a trial."""

    rollout: Rollout
    subjects: ActionGroups
    ending: TerminalReward
    odds: Cells
    patience: Cells
    counts: Cells
    on_offer: Cells
    """By subject: how many of the moves of this decision are about it."""
    met: Cells
    last_offered: Cells
    """By subject: the last game in which it had a rival."""
    lots: Cells
    made: Cells
    seats: Cells
    outcomes: Cells
    """By seat, of the game itself: the same three as a trial has."""
    trials: Cells
    trial_size: int
    longest: int
    game: int = 0
    counts_at: int = 0
    met_count: int = 0
    length: int = 0
    trial_count: int = 0
    turns: int = 0
    in_turn: int = 0

    def play_game(self, seed: int) -> None:
        rollout, play = self.rollout, self.rollout.simulator
        rollout.seed_seats(seed)
        play.start(0, seed)
        self.game += 1
        seat, self.length, self.trial_count = play.begin(), 0, 0
        while seat >= 0 and self.length < self.longest:
            count = play.list_moves(rollout.moves)
            self._meet(count)
            self._draw_lots(count)
            move = rollout.choose(seat, count)
            self._note(move, count)
            self.made[self.length], self.seats[self.length] = move, seat
            self.length += 1
            seat = play.make(move)
        for other in range(self.ending.players):
            for part in range(GAIN, LEAD + 1):
                self.outcomes[3 * other + part - GAIN] = 0
            self._add_outcome(self.outcomes, 3 * other - GAIN, other, seat, 1)
        for trial in range(self.trial_count):
            self._side(trial * self.trial_size, seed, True)
            self._side(trial * self.trial_size, seed, False)

    def _meet(self, count: int) -> None:
        for at in range(self.met_count):
            self.on_offer[self.met[at]] = 0
        self.met_count = 0
        for at in range(count):
            for aspect in range(OPTION, ITEM + 1):
                subject = self.subjects.of(self.rollout.moves[at], aspect)
                if subject != NO_GROUP:
                    if not self.on_offer[subject]:
                        self.met[self.met_count] = subject
                        self.met_count += 1
                    self.on_offer[subject] += 1

    def _draw_lots(self, count: int) -> None:
        for at in range(self.met_count):
            subject = self.met[at]
            if self.on_offer[subject] < count:
                row = self.counts_at + COUNTS * subject
                self.counts[row + OFFERED] += 1
                self.counts[row + BY_CHANCE] += ONE * self.on_offer[subject] // count
                self.counts[row + RIVALS] += count - self.on_offer[subject]
                # A scarce item is tried when it first comes up. A poor one lingers, until the other moves are poor too.
                is_fit = self.patience[subject] != WHOLE_GAME or self.last_offered[subject] != self.game
                self.last_offered[subject] = self.game
                self.counts[row + FIT_FOR_A_TRIAL] += is_fit
                if is_fit and below(self.lots, ONE) < self.odds[subject] and self.trial_count < MOST_TRIALS:
                    trial = self.trial_count * self.trial_size
                    self.trials[trial + SUBJECT], self.trials[trial + _AT] = subject, self.length
                    self.trials[trial + GAIN], self.trials[trial + WINS], self.trials[trial + LEAD] = 0, 0, 0
                    copy_cells(self.trials, trial + _STREAMS, self.rollout.streams, 0, self.ending.players)
                    self.trial_count += 1

    def _note(self, move: int, count: int) -> None:
        for aspect in range(OPTION, DETAIL + 1):
            subject = self.subjects.of(move, aspect)
            if subject != NO_GROUP:
                self.counts[self.counts_at + COUNTS * subject + MADE] += 1
                self.counts[self.counts_at + COUNTS * subject + TAKEN] += self.on_offer[subject] < count

    def _add_outcome(self, sums: Cells, at: int, seat: int, last: int, sign: int) -> None:
        """A game that is given up, or fails, is nobody's."""
        if last < 0 and last != FAILED:
            ending = self.ending
            ending.read(self.rollout.simulator)
            sums[at + GAIN] += sign * ending.reward(seat)
            sums[at + WINS] += sign * ending.won[seat] * self.rollout.simulator.memory[ending.wins_at + seat]
            sums[at + LEAD] += sign * ending.lead[seat]

    def _side(self, trial: int, seed: int, takes: bool) -> None:
        at, subject, sign = self.trials[trial + _AT], self.trials[trial + SUBJECT], 1 if takes else -1
        me = self.seats[at]
        if self.subjects.contains(subject, self.made[at]) if takes else self._held_back(at, subject):
            for part in range(GAIN, LEAD + 1):
                self.trials[trial + part] += sign * self.outcomes[3 * me + part - GAIN]
            return
        play = self.rollout.simulator
        play.start(0, seed)
        play.begin()
        for step in range(at):
            play.make(self.made[step])
        copy_cells(self.rollout.streams, 0, self.trials, trial + _STREAMS, self.ending.players)
        self._add_outcome(self.trials, trial, me, self._play_on(at, subject, takes), sign)

    def _held_back(self, first: int, subject: int) -> bool:
        """Whether the game itself went as it would have without the subject."""
        self.turns, self.in_turn = 0, 0
        for at in range(first, self.length):
            if self._is_barred(self.seats[at] == self.seats[first], subject) and self.subjects.contains(
                subject, self.made[at]
            ):
                return False
        return True

    def _is_barred(self, is_mine: bool, subject: int) -> bool:
        """To be asked at each decision, since it counts the seat's turns."""
        if self.in_turn and (not is_mine or self.in_turn == _LONGEST_TURN):
            self.turns, self.in_turn = self.turns + 1, 0
        self.in_turn += is_mine
        return is_mine and self.turns <= self.patience[subject]

    def _play_on(self, first: int, subject: int, takes: bool) -> int:
        rollout, seat, length = self.rollout, self.seats[first], first
        self.turns, self.in_turn = 0, 0
        while seat >= 0 and length < self.longest:
            count = rollout.simulator.list_moves(rollout.moves)
            if takes and length == first:
                count = self.subjects.keep(rollout.moves, count, subject, True)
            move = rollout.choose(seat, count)
            if (
                not takes
                and self._is_barred(seat == self.seats[first], subject)
                and self.subjects.contains(subject, move)
            ):
                count = self.subjects.keep(rollout.moves, count, subject, False)
                if count:
                    move = rollout.choose(seat, count)
            seat = rollout.simulator.make(move)
            length += 1
        return seat
