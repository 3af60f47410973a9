"""A game in words and as text, from its declarations alone."""
