"""Plays numbered games in batches, here or on a cluster, and adds them up exactly."""
