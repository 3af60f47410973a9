"""How a game looks: the one drawing that the workbench, a hosted game and the printed kit share."""
