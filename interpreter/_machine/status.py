"""What native code returns in place of a seat or a count."""

FAILED = -(1 << 63)
"""A check failed, or the user interrupted. The Python engine then says why."""
