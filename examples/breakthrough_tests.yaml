format: 1
rules: breakthrough.yaml
tests:
  a pawn captures only aslant, and wins on the far row:
    steps: [move a7 a6, move h2 h3, move a6 a5, move h3 h4, move a5 a4, move h4 h5, move a4 a3, move h5 h6,
            illegal move a3 a2, move a3 b2, move h6 g7, move b2 a1, scores 1 0]
