"""Stage 2: includes, sheets and variants, merged into one document."""
