"""Each finding of `balance` has made-up evidence that makes it fire, and a near miss that keeps it quiet."""

from functools import cache

import pytest
from support import game_of
from support.made_up import challenge, evidence_of, false_findings_and_coverage, level

from charon._agents.arena import SeatResult
from charon._agents.commitment import Terms
from charon._agents.league.tournament import Edge
from charon._agents.search.solver import Solution
from charon._study.experiments import counterfactual
from charon._study.experiments.combinations import Combination, PairTrial
from charon._study.experiments.habits import Habit
from charon._study.experiments.levels import pooled
from charon._study.experiments.loops import Loop
from charon._study.experiments.paired_play import TrialSums
from charon._study.experiments.plans import Restriction, Way
from charon._study.experiments.shape import Luck, Shape, WinnersAndOthers
from charon._study.experiments.specialists import Sample, Specialist
from charon._study.experiments.specialties import Specialty
from charon._study.experiments.worth import Worth, hold_against_each_other
from charon._study.findings import bots, dominant_strategies, dynamics, items, seats
from charon._study.findings.balance import FINDINGS, allowance_of, findings_in
from charon._study.findings.finding import Context
from charon._study.statistics import Estimate, Mean, Moments, wilson_interval

GUILD = """
players: 2-4
kinds:
  good: {items: [clay]}
  card:
    fields: {cost: {type: int, default: 1}, points: {type: int, default: 0}, digs: optional good}
    held_by: "[p for p in players where self in p.shop]"
    items:
      baker: {effects: {after buy: owner.coins += 1}}
      brewer: {effects: {after buy: owner.coins += 2}}
      cooper: {effects: {after buy: owner.coins += 3}}
      mason: {effects: {after buy: owner.coins += 4}}
      smith: {effects: {after buy: owner.coins += 5}}
      tanner: {effects: {after buy: owner.coins += 6}}
      digger: {digs: clay, effects: {after buy: owner.coins += 7}}
      potter: {effects: {after buy: if clay in owner.goods then owner.coins += 8}}
      idler: {}
      curse: {points: -1}
      crown: {points: 6}
state:
  player: {coins: {type: int, start: 9}, shop: set of card, goods: bag of good}
play: |
  repeat 3:
    for p in players:
      roll gift from 0..2
      p.coins += gift
      p chooses:
        buy(c in card where c.cost <= p.coins):
          p.coins -= c.cost; add c to p.shop
          if c.digs != none then add c.digs to p.goods
        burn: p.coins -= 3
      if crown in p.shop then end game
result: {score: player.coins + sum(c.points for c in player.shop)}
"""
NIM = """
players: 2
state: {game: {heap: {type: int, start: 7}, last: optional player}}
play: |
  while heap > 0:
    for p in players:
      if heap > 0:
        p chooses:
          take(n in 1..min(2, heap)): heap -= n; last = p
result: {wins: player == last}
"""
EVEN = [[0.5, 0.5], [0.51, 0.49], [0.49, 0.51], [0.5, 0.5], [0.505, 0.495]]
AHEAD = [[0.6, 0.4], [0.62, 0.38], [0.59, 0.41], [0.61, 0.39], [0.6, 0.4]]


@cache
def game(rules=GUILD, players=2):
    return game_of(rules, players=players)


def sound(**changes):
    evidence = evidence_of(game(), EVEN)
    vars(evidence).update(changes)
    return evidence


def number_of(move):
    return next(at for at, one in enumerate(sound().catalogue.all) if one.move == move)


def weighed(untried=(), forced=(), specialties=None, **gains):
    """Each move gains nothing, unless it is named. The bots never choose one that loses."""
    evidence = sound(tried=TrialSums([None] * 5), specialties=specialties or {})
    for number, subject in enumerate(evidence.catalogue.all):
        name = subject.item or subject.option
        gain = Mean(gains.get(name, number % 3 / 100), 0.01, 0 if name in untried else 500)
        wins = gain._replace(value=gain.value / 3)
        evidence.worths.append(Worth(number, subject, gain, wins, gain, [gain] * 5, 0.3 * (gain.value >= 0)))
        taken = 300 * (gain.value >= 0)
        counts = {
            counterfactual.OFFERED: 1_000,
            counterfactual.TAKEN: taken,
            counterfactual.MADE: taken + (name in forced),
        }
        for bot in range(5):
            for what, count in counts.items():
                evidence.tried.sums.moments[f"count {what} {bot}", number] = Moments(total=count)
    hold_against_each_other([one for one in evidence.worths if one.subject.job == "powers" and one.gain.games])
    return evidence


def specialty(gain):
    return Specialty(None, Mean(gain, 0.02, 500), gain, use_rate=1)


def with_a_specialist(wins):
    found = {number_of(f"buy {name}"): specialty(0.05) for name in ("baker", "brewer", "cooper", "smith")}
    evidence = weighed(specialties=found | {number_of("buy mason"): specialty(1.5)})
    evidence.specialists_wins = {number_of("buy mason"): Mean(wins, 0.02, 500)}
    return evidence


def on_a_ladder(*shares):
    evidence = evidence_of(game(NIM), AHEAD)
    rungs = ([level([share + at / 200, 1 - share - at / 200]) for at in range(5)] for share in shares)
    evidence.ladder = [pooled(f"mcts:{at}", rung) for at, rung in enumerate(rungs)]
    return evidence


def with_a_plan(wins_without, against_the_other=0.8):
    subject = number_of("buy smith")
    habits = {subject: Habit(sound().catalogue.all[subject], 2, 0.1, 0.3)}
    way = Way(None, habits, Mean(0.5, 0.02, 500), [Edge(0.5, 0), Edge(against_the_other, 0.02)], None)
    return sound(ways=[way, way], restriction=Restriction(0, None, subject, Mean(wins_without, 0.02, 500)))


def with_a_pair(synergy, *wins):
    def sample(share):
        return Sample([SeatResult(at < 100 * share, 0, 0, False, 0) for at in range(100)])

    trial = PairTrial((number_of("buy digger"), number_of("buy potter")), [Specialist((), Terms(), None)], synergy)
    return sound(combinations=[Combination(trial, list(map(sample, wins)), None, None)], pairs_tried=9)


def shaped(leader_wins=0.6, terms=()):
    return sound(shape=Shape(1_000, 5, [5, 5], [], [], 1_000, wilson_interval(1_000 * leader_wins, 1_000), terms, []))


# The class, words of its finding, the evidence on which it fires, and the near misses.
CASES = [
    (bots.WeakBots, "weaker than `steady`", lambda: sound(challenges=[challenge("steady", 0.6)]),
     lambda: sound(challenges=[challenge("steady", 0.6, games=40)])),
    (bots.WeakBots, "beats it easily", lambda: sound(rival=challenge("rival", 0.9)),
     lambda: sound(rival=challenge("rival", 0.6))),
    (bots.WeakBots, "still improving", lambda: sound(former_best=challenge("before", 0.3)), sound),
    (bots.Exploit, "wins 50.0%", sound, lambda: sound(rival=None)),
    (bots.SkillAndLuck, "decide 40.0%", lambda: sound(luck=Luck(Estimate(0.4, 0.3, 0.5))), sound),
    (seats.SeatAdvantage, "Seat p1 wins more", lambda: evidence_of(game(), AHEAD), sound,
     lambda: evidence_of(game(), AHEAD, longer=[0.51, 0.49]),
     lambda: evidence_of(game(), [[0.75, 0.25], [0.45, 0.55], [0.7, 0.3], [0.5, 0.5], [0.6, 0.4]])),
    (seats.SeatAdvantage, "p2 always wins", lambda: sound(solution=Solution(1, 99)),
     lambda: sound(solution=Solution(None, 99))),
    (seats.SeatAdvantage, "Seat p1 wins more", lambda: on_a_ladder(0.7, 0.8),
     on_a_ladder, lambda: on_a_ladder(0.8, 0.52)),
    (seats.AnswerChangesWithSkill, "70.0% between `random` bots", lambda: sound(lesser=[level([0.7, 0.3], "random")]),
     lambda: sound(lesser=[level([0.52, 0.48], "random")])),
    (items.OddItem, "smith is too strong", lambda: weighed(smith=0.6), lambda: weighed(smith=0.08)),
    (items.OddItem, "too strong", lambda: weighed(baker=0.6), lambda: weighed(crown=2)),
    (items.OddItem, "too weak", lambda: weighed(baker=-0.6), lambda: weighed(curse=-2),
     lambda: weighed(baker=-0.6, specialties={number_of("buy baker"): specialty(0.3)})),
    (items.OddItem, "digger is too weak", lambda: weighed(digger=-0.6), lambda: weighed(["potter"], digger=-0.6)),
    (items.OddItem, "mason is too strong when", lambda: with_a_specialist(0.9), lambda: with_a_specialist(0.55)),
    (items.BlankItem, "idler is too weak", weighed, lambda: weighed(idler=0.3)),
    (items.UselessMove, "`burn` is of no use", lambda: weighed(burn=-0.5), lambda: weighed(burn=-0.02),
     lambda: weighed(forced=["burn"], burn=-0.5)),
    (items.NeverTried, "did not offer them: potter", lambda: weighed(["potter"]), weighed),
    (dominant_strategies.DominantPlan, "beats all the rest: early on, `buy smith` twice", lambda: with_a_plan(0.1),
     lambda: with_a_plan(0.45), lambda: with_a_plan(0.1, against_the_other=0.5)),
    (dominant_strategies.StrongPair, "digger and potter are worth far more",
     lambda: with_a_pair(Mean(1, 0.1, 99), 0.9, 0.4, 0.4, 0.4),
     lambda: with_a_pair(Mean(1, 0.9, 99), 0.9, 0.4, 0.4, 0.4),
     lambda: with_a_pair(Mean(1, 0.1, 99), 0.9, 0.85, 0.4, 0.4),
     lambda: with_a_pair(Mean(1, 0.1, 99), 0.25, 0, 0, 0)),
    (dominant_strategies.EndlessLoop, "`a`, then `b`",
     lambda: sound(loops=[Loop(["a", "b"], [], {"coins": 1}, None)]), sound),
    (dynamics.Stalemates, "Stalemates: 20.0%", lambda: sound(bots=[level([0.5, 0.5], unfinished=500)]), sound),
    (dynamics.Draws, "no single winner", lambda: sound(bots=[level([0.5, 0.5], ties=0.4)]),
     lambda: sound(bots=[level([0.5, 0.5], ties=0.05)])),
    (dynamics.RunawayLeader, "decided early", lambda: shaped(0.95), lambda: shaped(0.8)),
    (dynamics.SourceOfPoints, "`gold` (+4.0)", lambda: shaped(terms=[WinnersAndOthers("gold", 9, 5)]),
     lambda: shaped(terms=[WinnersAndOthers("gold", 5, 5)])),
]  # fmt: skip


def told(kind, evidence):
    return " ".join(finding.text for finding in kind.find(Context(evidence, allowance_of(kind), is_trusted=True)))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0].__name__}: {case[1]}")
def test_a_finding_fires_on_its_evidence_and_not_on_a_near_miss(case):
    kind, words, fires, *near_misses = case
    assert words in told(kind, fires())
    assert [words in told(kind, miss()) for miss in near_misses] == [False] * len(near_misses)


def test_every_finding_has_a_case_and_they_share_one_allowance():
    assert {case[0] for case in CASES} == set(FINDINGS)
    assert sum(map(allowance_of, FINDINGS)) == pytest.approx(0.05)


def test_of_bots_that_are_beaten_the_report_says_that_and_little_else():
    evidence = weighed(smith=0.6, idler=0.3)
    evidence.bots, evidence.longer = list(map(level, AHEAD)), level(AHEAD[0])
    assert {"seats", "items"} <= {finding.topic for finding in findings_in(evidence)}
    assert seats.advantage(findings_in(evidence)) == ("p1", "established")
    evidence.challenges = [challenge("steady", 0.8)]
    (finding,) = findings_in(evidence)
    assert finding.standing == "unsettled" and "%" not in finding.text
    assert seats.advantage([finding]) == (None, "unsettled")


@pytest.mark.parametrize(("players", "scatter"), [(2, 0.03), (4, 0.08)])
def test_on_fair_data_with_bots_that_scatter_the_intervals_cover_and_findings_are_rare(players, scatter):
    false, covered = false_findings_and_coverage(game(players=players), scatter, runs=150, seed=1)
    assert false <= 0.05 and covered >= 0.93


def test_bots_that_are_still_improving_do_not_establish_that_the_seats_are_fair():
    assert seats.advantage(findings_in(sound())) == (None, "established")
    assert seats.advantage(findings_in(sound(former_best=challenge("before", 0.3)))) == (None, "unsettled")
