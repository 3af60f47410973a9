"""The `charon` command: a thin shell over the library."""
