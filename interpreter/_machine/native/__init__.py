"""The engine that runs machine code."""
