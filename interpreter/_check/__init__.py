"""Stage 5: names and types. The result, `Rules`, holds for every player count."""
