"""Finds games that a seat cannot tell from the true one. It reads the seat's history, and nothing else of that game."""
