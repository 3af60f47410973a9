"""The balance lab: many games, and what they show."""
