"""What a learned bot and a search are told of a position, derived from the rules alone."""
