"""Gives every name its meaning and every expression its type."""
