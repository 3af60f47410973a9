"""Feature extraction: queries, compiled from the rules alone, that list what a seat sees as sparse, named numbers.

A policy network reads the features of the `position` and of each of its `moves`. A value network reads the one-hot
`state`. `masking` blanks out the secrets first. A feature's name is part of the `.bot` format: if its meaning
changes, give it a new name.
"""
