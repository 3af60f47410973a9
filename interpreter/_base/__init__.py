"""What every stage shares: positions, diagnostics and limits."""
