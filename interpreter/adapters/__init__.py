"""Any rule file as a batch of games, a Gymnasium or PettingZoo environment, or an OpenSpiel game.

Each needs the extra of its name.
"""
