"""One game with people at it: records and the terminal."""
