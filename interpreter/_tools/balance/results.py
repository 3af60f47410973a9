"""A study's figures and findings, as the data that every output is made from."""

from collections.abc import Iterator

from ..._api import rules_of
from ..._base.wording import counted, listed
from ..lab import statistics
from ..lab.summary import Data, percent, with_interval
from . import move_findings
from .forks import MADE
from .levels import Finding, error_of, level_of, pooled, share_findings, with_range
from .panel import Match
from .shape import shape_data, share_of_the_deal
from .study import Balance
from .worth import FALSE_FINDINGS, as_row, weigh

_RUNAWAY = 0.85
_MATERIAL = 0.05
"""A difference between two bots' shares of the wins that is worth a word."""


def _first_bot(match: Match) -> Data:
    """How the first bot fared in one seat, against what the others did in each of theirs."""
    data = match.data
    one, other = data["bots"][0], data["bots"][-1]
    even = sum(seat["win_rate"] for seat in data["seats"]) / data["players"]
    row = {key: one[key] for key in ("win_rate", "win_rate_interval", "mean_score")}
    return row | {"games": data["games"], "even": even, "best_win_rate": other["win_rate"]}


def _is_off(row: Data, sign: int, by: float = _MATERIAL) -> bool:
    lead = sign * (row["win_rate"] - row["even"])
    is_sure = statistics.p_value(lead, error_of(row) ** 2) < FALSE_FINDINGS
    return bool(row["games"] >= statistics.FEWEST_GAMES_FOR_A_FINDING and lead >= by and is_sure)


def _figure(level: Data, name: str) -> Data | None:
    return next((row for row in level["figures"] if row["name"] == name), None)


class Results:
    def __init__(self, study: Balance) -> None:
        self.study, self.outcome = study, rules_of(study.game).outcome
        self.top = pooled(study.strong) if study.strong else None
        self.skill = {name: _first_bot(match) for name, match in study.against_best.items()}
        levels = [level for _, level in study.lesser.values()]
        self.levels = sorted([*levels, self.top] if self.top else levels, key=self._strength)
        self.worths = weigh(study.catalogue, study.tried) if study.tried else []
        self.exploit = _first_bot(study.rival[0]) | {"games_learned": study.rival[1]} if study.rival else None
        self.shape = shape_data(study.shapes)
        self.deal = share_of_the_deal(study.game, study.shapes)

    def _showing(self, level: Data) -> Data:
        """Where all play on one side, a level is as good as its games: by the wins, or else by the score."""
        return _figure(level, "won") or _figure(level, "score") or {}

    def _sign(self) -> int:
        return -1 if self.outcome.lowest_wins and not self.outcome.wins else 1

    def _strength(self, level: Data) -> tuple[float, ...]:
        """The strong bots come last unless another level clearly beats them."""
        if level is self.top:
            return (1,)
        rank, score_sign = 2 * self._beats_the_best(level), -1 if self.outcome.lowest_wins else 1
        if row := self.skill.get(level["name"]):
            return rank, row["win_rate"], score_sign * row["mean_score"]
        if self.study.has_one_side:
            return rank, self._sign() * self._showing(level)["value"], score_sign * level["figures"][0]["value"]
        return rank, level["name"] != "random"

    def _is_better(self, one: Data, other: Data) -> bool:
        better, worse = self._showing(one), self._showing(other)
        gap, variance = (
            self._sign() * (better["value"] - worse["value"]),
            error_of(better, "value") ** 2 + error_of(worse, "value") ** 2,
        )
        least = _MATERIAL * (1 if better["is_rate"] else abs(better["value"]))
        return bool(gap > least and statistics.p_value(gap, variance + 1e-12) < FALSE_FINDINGS)

    def _beats_the_best(self, level: Data) -> bool:
        if row := self.skill.get(level["name"]):
            return _is_off(row, 1)
        return bool(self.top and self.study.has_one_side and self._is_better(level, self.top))

    @property
    def is_improving(self) -> bool:
        if not (halfway := self.study.halfway):
            return False
        if self.study.has_one_side:
            return self._is_better(self.study.strong[0], level_of("", halfway))
        row = _first_bot(halfway)
        return _is_off(row, -1, max(_MATERIAL, row["even"] / 5))

    def data(self) -> Data:
        study = self.study
        findings = sorted(self._findings(), key=lambda finding: -finding.weight)
        return {
            "name": study.game.name,
            "players": study.game.players,
            "findings": [{"topic": topic, "text": text} for _, topic, text in findings],
            "levels": self.levels,
            "items": [as_row(worth) for worth in self.worths if worth.subject.kind],
            "actions": [as_row(worth) for worth in self.worths if not worth.subject.kind],
            "boards": list(self._boards()),
            "skill": [
                {"name": level["name"]} | self.skill[level["name"]]
                for level in self.levels
                if level["name"] in self.skill
            ],
            "deal": self.deal,
            "exploit": self.exploit,
            "shape": self.shape and self.shape | self._stalemates(),
            "games_learned": study.games_learned,
            "still_improving": self.is_improving,
        }

    def _findings(self) -> Iterator[Finding]:
        study, better = (
            self.study,
            [level for level in self.levels if level is not self.top and self._beats_the_best(level)],
        )
        if not self.top:
            yield Finding(0, "note", "No bot had learned yet, so the figures are true only of the bots that they name.")
            return
        is_exploited = bool(self.exploit and _is_off(self.exploit, 1, 3 * _MATERIAL))
        is_trusted = len(study.strong) == 3 and not better and not is_exploited
        if better:
            names = listed(f"`{level['name']}`" for level in better)
            text = f"The learned bots are weaker than {names}, so nothing here is stated as a fact about the game."
            yield Finding(1000, "bots", f"{text} More --seconds may help.")
        elif self.is_improving:
            text = f"The bots were still improving after {counted(study.games_learned[0], 'game')} of practice."
            yield Finding(20, "bots", f"{text} More --seconds may change the answers.")
        yield from share_findings(self.levels, self.top, is_trusted)
        if study.tried and self.worths:
            yield from move_findings.item_findings(self.worths, "" if is_trusted else "Between these bots, the")
            yield from move_findings.unused_findings(study.catalogue, study.tried, self.worths)
            yield from move_findings.plan_findings(study.catalogue, study.tried, self.worths, self._are_matched())
        yield from self._exploit()
        yield from self._luck_and_skill()
        yield from self._shape()

    def _are_matched(self) -> bool:
        rates = [row["win_rate"] for row in self.study.among_strong.data["bots"]] if self.study.among_strong else []
        return bool(rates) and max(rates) - min(rates) < 2 * _MATERIAL

    def _exploit(self) -> Iterator[Finding]:
        if row := self.exploit:
            text = f"A bot that practised {counted(row['games_learned'], 'game')} against the best one"
            share = f"wins {with_range(row)}, where {percent(row['even'])} is even"
            if _is_off(row, 1):
                yield Finding(22, "exploit", f"{text} found a weakness: it {share}. Good play has more to find.")
            else:
                yield Finding(5, "note", f"{text} found no exploit: it {share}.")

    def _luck_and_skill(self) -> Iterator[Finding]:
        if rows := [(level["name"], self.skill[level["name"]]) for level in self.levels if level["name"] in self.skill]:
            shares = listed(f"`{name}` {percent(row['win_rate'])}" for name, row in rows)
            text = (
                f"Skill: in one seat against the best bot, where {percent(rows[-1][1]['even'])} is even, the others win"
            )
            yield Finding(4, "luck", f"{text}: {shares}.")
        elif self.study.has_one_side and self.top:
            row = self._showing(self.top)
            shown = percent if row["is_rate"] else "{:.1f}".format
            shares = ", ".join(f"{level['name']} {shown(self._showing(level)['value'])}" for level in self.levels)
            yield Finding(
                40, "luck", f"Skill: {'the games won' if row['is_rate'] else 'the mean score'}, by level: {shares}."
            )
        if self.deal:
            text = f"Luck: the deal and the draws decide {with_range(self.deal, 'share')} of who wins"
            yield Finding(3, "luck", f"{text}, when different strong bots play the same deal.")

    def _stalemates(self) -> Data:
        assert self.top
        top, all_games = self.top, self.top["games"] + self.top["unfinished"]
        won, ties = _figure(top, "won"), _figure(top, "ties")
        drawn = 0 if self.study.has_one_side else 1 - won["value"] if won else ties["value"] if ties else 0
        return {"drawn": drawn} | with_interval("unfinished_rate", statistics.rate(top["unfinished"], all_games))

    def _shape(self) -> Iterator[Finding]:
        ends = self._stalemates()
        if ends["unfinished_rate"]:
            text = f"Stalemates: {percent(ends['endless'])} of the strong bots' games had not ended after"
            yield Finding(
                5 + 400 * ends["unfinished_rate"],
                "stalemate",
                f"{text} {self.study.panel.longest:,} moves, and are left out.",
            )
        if ends["drawn"] > 0.1:
            text = f"{percent(ends['drawn'])} of the strong bots' games end with no single winner."
            yield Finding(5 + 50 * ends["drawn"], "stalemate", text)
        if shape := self.shape:
            low, high = shape["rounds_range"]
            spread = f"{shape['rounds']:.1f} rounds, and nine in ten from {low} to {high}"
            text = f"A game lasts {counted(low, 'round') if low == high else spread}."
            if shape["games_with_a_leader"] >= statistics.FEWEST_GAMES_FOR_A_FINDING:
                text += f" The leader at half time wins {with_range(shape, 'leader_wins')}."
            is_settled_early = (shape["leader_wins_interval"][0] or 0) > _RUNAWAY
            yield Finding(18, "leader", text) if is_settled_early else Finding(2, "shape", text)

    def _boards(self) -> Iterator[Data]:
        """How often each place is chosen in a game, for each option that names one."""
        rules, tried, boards = rules_of(self.study.game), self.study.tried, dict[tuple[str, str], list[Data]]()
        for number, one in enumerate(self.study.catalogue.all):
            if tried and one.kind and one.kind.topology and one.role is None and one.kind.topology.positions:
                given = rules.display.positions if one.kind.topology.shape in ("graph", "track") else {}
                x, y = given.get(one.item, one.kind.topology.positions[one.kind.index[one.item]])
                place = {"name": one.item, "x": x, "y": y, "times": tried.a_game(MADE, number)}
                boards.setdefault((one.option, one.kind.name), []).append(place)
        for (option, kind), places in boards.items():
            if any(place["times"] for place in places):
                yield {"option": option, "kind": kind, "places": places}
