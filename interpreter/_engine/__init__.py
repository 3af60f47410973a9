"""Stage 7: IR to something that runs, as generated Python or as machine code."""
