"""The trainers. Each learns one kind of agent, under one `TrainConfig`.

| agent | trainer | its games, and its loss |
| --- | --- | --- |
| a plan | `plan_trainer` | `evolution` |
| a policy network | `policy_trainer` | `policy_gradient` |
| a value network | `value_trainer` | `value_targets`, `value_regression` |

The networks share `backpropagation` and `adam`. All work is split into fixed shards, so the number of threads changes
no result.
"""
