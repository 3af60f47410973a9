"""`charon balance` and `charon tune`: what holds of a game when its players are good."""
