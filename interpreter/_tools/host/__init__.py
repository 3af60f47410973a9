"""`charon host`: one game, played from several browsers."""
