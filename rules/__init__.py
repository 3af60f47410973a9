"""The bundled games: NAME.yaml is the game NAME."""
