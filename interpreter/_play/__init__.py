"""Stage 8: games, states and what each seat knows of them."""
