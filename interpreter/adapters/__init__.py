"""Any rule file as a PettingZoo environment or an OpenSpiel game. Each needs the extra of its name."""
