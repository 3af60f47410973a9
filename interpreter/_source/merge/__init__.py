"""Includes, sheets and variants, merged into one document."""
