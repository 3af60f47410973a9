"""Players that are programs. Each is given an observation and has a random stream of its own."""
