"""Stage 6: checked rules to IR, for one player count."""
