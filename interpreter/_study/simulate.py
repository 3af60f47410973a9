"""`simulate` and `compare`: from the sums of a match between given bots to its report."""

from collections.abc import Sequence

from .experiments.comparison import paired_differences, rule_changes
from .experiments.summary import summarise
from .findings.matches import POINTER, difference_finding, match_findings
from .requirements import Measured, Requirement
from .results import Failure, MatchReport, MatchResult
from .running.batch import Study
from .running.sums import Sums


def match_report(
    study: Study,
    sums: list[Sums],
    labels: Sequence[str],
    requirements: Sequence[Requirement] = (),
    failures: Sequence[Failure] = (),
    interrupted: bool = False,
) -> MatchReport:
    results = []
    for game, own, label in zip(study.games, sums, labels, strict=True):
        summary = summarise(study, game, own)
        results.append(MatchResult(summary, list(match_findings(study, game, own, summary)), label))
    measured = [Measured(one.summary, where=f" in {one.label}" if len(results) > 1 else "") for one in results]
    verdicts = [requirement.by_the_interval(measured) for requirement in requirements]
    if len(results) == 1:
        return MatchReport(results[0].findings, study.seed, interrupted, verdicts, list(failures), results[0].summary)
    findings, paired = [], paired_differences(study, [one.summary for one in results], sums)
    for result, game, label, differences in zip(results[1:], study.games[1:], labels[1:], paired, strict=True):
        result.rule_changes = rule_changes(study.games[0], game)
        result.differences = differences
        findings.append(difference_finding(study, label, result.summary.games, differences))
    return MatchReport([*findings, POINTER], study.seed, interrupted, verdicts, list(failures), variants=results)
