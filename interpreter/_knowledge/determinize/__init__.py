"""Determinization: samples games from a seat's information set, which are those that it cannot tell from the true one.

It reads the seat's history and nothing else of the true game, so it cannot leak. A sample is a *trajectory*: an answer
for every draw and move, which gives the same history when it is played.

1. `constraints` encodes the history as numbers.
2. `instrument` rewrites the program so that it checks a trajectory against them, and `replay` runs that.
3. `local_search` finds one trajectory that matches. It repairs each divergence with changes from `proposals`, which
   uses `provenance` to tell which answers to change.
4. `mcmc` samples from there by Metropolis-Hastings, so that each trajectory comes up about as often as it is likely
   (Hastings, "Monte Carlo sampling methods using Markov chains and their applications", 1970).

`sampler` drives these steps and caches their results. If the search fails, `approximate` gives a bot a stand-in.
"""
