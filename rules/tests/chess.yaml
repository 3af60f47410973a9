format: 1
rules: chess
tests:
  White begins, a pawn may step twice only from home, and only a knight jumps:
    steps: [p1 to move, illegal move a1 a3, illegal move e2 d3, move e2 e4, p2 move g8 f6, illegal move e4 e6,
            move e4 e5, move e7 e6, illegal move e5 e6, move e5 f6, expect f6.piece == white_pawn and e5.piece == none]
  the quickest mate:
    steps: [move f2 f3, move e7 e5, move g2 g4, move d8 h4, over, scores 0 1]
  a check must be answered, and a pinned piece stays put:
    steps: [move e2 e4, move d7 d5, move f1 b5, illegal move a7 a6, illegal move e8 d7, move b8 c6, move a2 a3,
            illegal move c6 d4]
  a pawn is taken en passant at once or never:
    steps: [move e2 e4, move a7 a6, move e4 e5, move f7 f5, move a2 a3, move d7 d5, illegal move e5 f6, move e5 d6,
            expect d5.piece == none and d6.piece == white_pawn]
  castling needs a clear way:
    steps: [move e2 e4, move e7 e5, move g1 f3, move b8 c6, illegal castle h1, move f1 c4, move g8 f6, castle h1,
            expect g1.piece == white_king and f1.piece == white_rook, "expect may_castle == [a8, h8]"]
  the king may not castle through, into or out of check, but the rook may cross an attack:
    given: |
      for s in square where s.piece != none and s.piece.figure not in [king, rook]: s.piece = none
      f5.piece = black_rook
    run: turns
    steps: [illegal castle h1, move a1 b1, move f5 g5, illegal castle h1, move b1 b2, move g5 e5, illegal castle h1,
            move e1 f1, castle a8, expect c8.piece == black_king and d8.piece == black_rook]
  a rook that has moved cannot castle:
    given: "for s in [b1, c1, d1, f1, g1]: s.piece = none"
    run: turns
    steps: [move h1 g1, move a7 a6, move g1 h1, move a6 a5, illegal castle h1, castle a1]
  a pawn on the last row becomes another piece:
    given: b7.piece = white_pawn
    run: turns
    steps: [illegal move b7 a8, illegal promote b7 a8 king, promote b7 a8 knight, expect a8.piece == white_knight,
            "expect may_castle == [a1, h1, h8]"]
  stalemate is a draw:
    given: |
      for s in square: s.piece = none
      may_castle = []
      a8.piece = black_king
      c1.piece = white_king
      b1.piece = white_queen
    run: turns
    steps: [move b1 b6, over, ranks 1 1]
  the third time that a position comes up is a draw:
    steps: [move g1 f3, move g8 f6, move f3 g1, move f6 g8, move g1 f3, move g8 f6, move f3 g1, move f6 g8, ranks 1 1]
  fifty moves each with no capture or pawn move are a draw:
    given: quiet_moves = 98
    run: turns
    steps: [move g1 f3, move g8 f6, over, ranks 1 1]
  a mate on the fiftieth move still wins:
    steps: [move f2 f3, move e7 e5, move g2 g4, do quiet_moves = 99, move d8 h4, scores 0 1]
  a lone knight cannot mate:
    given: |
      for s in square - [e1, e8, b1, d7]: s.piece = none
      may_castle = []
    run: turns
    steps: [move b1 c3, move d7 d5, move c3 d5, over, ranks 1 1]
  bishops can mate only if they stand on both colours:
    given: |
      for s in square - [e1, e8, c1, c8, f8]: s.piece = none
      may_castle = []
    run: turns
    steps: [move e1 f2, move c8 g4, move f2 g3, move e8 d8, move g3 g4, over, ranks 1 1]
