"""What every stage shares. Nothing here knows about games.

- Mistakes: `source` has positions in a text, `diagnostics` the messages as data, `limits` every limit by name, and
  `wording` the English that messages share.
- `rng` is the one random generator, SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number
  generators", 2014).
- The other modules deal with the system: files that must not be lost, the cache, the terminal and optional extras.
"""
