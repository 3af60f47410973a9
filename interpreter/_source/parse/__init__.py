"""Effects to syntax trees."""
