"""Checked rules to IR, for one player count."""
