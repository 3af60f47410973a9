"""A module for each subcommand, with a function `main` that takes its flags and gives the exit status."""
