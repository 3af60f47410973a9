"""Any rule file as a batch of games, a Gymnasium or PettingZoo environment, or an OpenSpiel game.

Each of those four modules needs the extra of its name. They share one `Encoding`, made from the compiled rules:

- `_actions` numbers the moves as a discrete action space, and `_masks` writes the mask of the legal ones.
- `_observation_layout` lays out the observation vector as a table of segments: first the state that a seat sees, then
  the program's `_control_state`. Interval analysis bounds each entry, and taint analysis keeps secrets out.
- `_observer` fills a vector from that table, and `_vector_step` steps many games. Like `_masks`, they are kernels:
  plain Python that is also compiled, once for all games.

`_setup` makes the checks that come before any environment. `_episode` decides when a game is terminated or truncated.

Trained models rely on the numbering, so any change to it needs a new `VERSION` in `_encoding`.
"""
