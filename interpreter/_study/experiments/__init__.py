"""The measurements. Each gives typed results, and draws no conclusion from them. `evidence` holds those of one study.

| question | files |
| --- | --- |
| how do these bots and seats fare? | `summary`, `fairness`, `comparison`, `levels`, `population` |
| what is an item worth? | `catalogue`, `roles`, `jobs`, `counterfactual`, `paired_play`, `regression`, `worth` |
| what can a player who is committed to it do? | `dealing`, `specialists`, `specialties`, `habits` |
| what are the ways to win, the combinations and the loops? | `plans`, `interactions`, `combinations`, `loops` |
| what would a changed number do? | `tunables`, `variant_trial` |
| how does a game go? | `rounds`, `score_terms`, `shape`, `heat_maps` |
"""
