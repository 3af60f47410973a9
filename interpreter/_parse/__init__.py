"""Stage 4: effect text to syntax trees."""
