"""What lowered rules are: the IR and its analyses, the layout of a state, and move numbers."""
