"""Runs code for all the places of a board at once. Each place is a *lane*: one bit of a mask."""
