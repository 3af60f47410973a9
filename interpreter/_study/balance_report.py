"""From the studies of `balance`, finished or not, to their report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .balance import BalanceStudy
from .experiments.comparison import rule_changes
from .experiments.evidence import Evidence
from .experiments.heat_maps import heat_maps
from .experiments.levels import Level
from .experiments.worth import ActionRow, item_row
from .findings import bots, dynamics, items, seats
from .findings.balance import findings_in
from .findings.dominant_strategies import DominantPlan, EndlessLoop, StrongPair
from .findings.finding import Finding, Standing
from .findings.variants import variant_findings
from .requirements import Measured, Requirement
from .results import Advantage, BalanceReport, BalanceResult, Failure, Line, ShapeAndEnds


def balance_report(
    studies: Sequence[BalanceStudy],
    seed: int,
    labels: Sequence[str] = (),
    requirements: Sequence[Requirement] = (),
    failures: Sequence[Failure] = (),
    interrupted: bool = False,
) -> BalanceReport:
    """`labels` name the variants, if there are several. The later ones may have no study."""
    results, base = list(map(_result, studies)), studies[0]
    first, findings = results[0], results[0].findings
    if has_variants := len(labels) > 1:
        results = [replace(result, label=label) for result, label in zip(results, labels, strict=False)]
        findings = []
        for study, result, label in zip(studies[1:], results[1:], labels[1:], strict=False):
            result.rule_changes = rule_changes(base.game, study.game)
            findings += variant_findings(label, base.evidence, study.evidence, first.items, result.items)
    measured = [
        Measured(study.evidence.learned, result.items, f" in {result.label}" * has_variants, result.doubt or "")
        for study, result in zip(studies, results, strict=True)
    ]
    return BalanceReport(
        findings,
        seed,
        interrupted,
        [requirement.by_the_interval([one]) for requirement in requirements for one in measured],
        list(failures),
        first,
        games=round(base.budget.games),
        seconds=round(base.budget.seconds, 1),
        variants=results if has_variants else None,
    )


def _result(study: BalanceStudy) -> BalanceResult:
    evidence = study.evidence
    findings, levels = findings_in(evidence), _levels(evidence)
    verdicts, challenges = items.verdicts(findings), {one.name: one for one in evidence.challenges}
    ends = dynamics.drawn_rate(evidence), dynamics.unfinished_rate(evidence)
    return BalanceResult(
        study.game.name,
        study.game.players,
        findings,
        doubt=bots.doubt(evidence) or None,
        advantage=Advantage(*seats.advantage(findings)),
        plans=list(_plans(study, findings)),
        combos=list(_combos(study, findings)),
        suggestions=study.suggestions,
        levels=levels,
        ladder=[level for level in (evidence.longer, *evidence.ladder) if level],
        items=[item_row(worth, verdicts.get(worth.number)) for worth in evidence.worths if worth.subject.kind],
        actions=[ActionRow.of(worth) for worth in evidence.worths if not worth.subject.kind],
        boards=heat_maps(evidence.catalogue, evidence.tried) if evidence.tried else [],
        skill=[challenges[level.name] for level in levels if level.name in challenges],
        deal=evidence.luck,
        exploit=evidence.rival,
        shape=ShapeAndEnds(evidence.shape, *ends) if evidence.shape else None,
        games_learned=evidence.games_learned,
        still_improving=bots.is_still_improving(evidence),
        bots=[bot for bot in (study.best, *study.population.bots) if bot],
    )


def _levels(evidence: Evidence) -> list[Level]:
    """The weakest first. The learned bots come last unless another level clearly beats them."""
    lesser = sorted(evidence.lesser, key=lambda level: bots.strength(evidence, level))
    better = bots.better_than_the_bots(evidence)
    learned = evidence.learned
    levels = [*lesser, learned] if learned else lesser
    return sorted(levels, key=lambda level: level.name in better)


def _plans(study: BalanceStudy, findings: list[Finding]) -> Iterator[Line]:
    evidence = study.evidence
    has_a_dominant_one = any(isinstance(one, DominantPlan) for one in findings)
    for at, way in enumerate(evidence.ways):
        is_dominant = has_a_dominant_one and evidence.restriction and evidence.restriction.way == at
        standing = Standing.ESTABLISHED if is_dominant or not bots.doubt(evidence) else Standing.UNSETTLED
        name = f"plan-{at + 1}"
        bot, against = study.population.spec_for(name, way.agent), [edge.share for edge in way.against]
        yield Line(name, way.items, f"{way.words}.", way.wins.share(), standing, way.example, bot, against)


def _combos(study: BalanceStudy, findings: list[Finding]) -> Iterator[Line]:
    catalogue = study.evidence.catalogue
    for at, finding in enumerate((one for one in findings if isinstance(one, StrongPair | EndlessLoop)), 1):
        name, standing = f"combo-{at}", finding.standing or Standing.UNSETTLED
        if isinstance(finding, StrongPair) and (pair := finding.combination):
            names = [catalogue.all[subject].item for subject in pair.trial.subjects]
            bot, wins = study.population.spec_for(name, pair.agent), pair.samples[0].wins.share()
            yield Line(name, names, finding.text, wins, standing, pair.example, bot)
        elif isinstance(finding, EndlessLoop) and (loop := finding.loop):
            yield Line(name, loop.items, finding.text, None, standing, loop.example, None)
