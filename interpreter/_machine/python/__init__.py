"""The engine that runs generated Python."""
