# Draws that a player could claim come by themselves. There are no clocks, no resigning and no agreed draws, and a
# position counts as dead only for lack of material. As in OpenSpiel, a capture en passant makes a position differ from
# its repeats even if a pin forbids that capture.
format: 1
name: Chess
doc: Attack the other king so that it cannot escape.
credit: Traditional.
players: 2

params:
  repetitions: {default: 3, min: 2, doc: The game is drawn when a position comes up this often}
  quiet_limit: {default: 50, min: 1, max: 100, doc: Moves by each side with no capture or pawn move that draw the game}

kinds:
  colour:
    fields: {seat: player, ahead: int, back_row: int}
    items:
      white: {seat: p1, ahead: 1, back_row: 1}
      black: {seat: p2, ahead: -1, back_row: 8}
  figure:
    fields: {worth: int, lines: set of direction}
    items:
      king: {worth: 0}
      queen: {worth: 9, lines: [north, east, south, west, north_east, south_east, south_west, north_west]}
      rook: {worth: 5, lines: [north, east, south, west]}
      bishop: {worth: 3, lines: [north_east, south_east, south_west, north_west]}
      knight: {worth: 3}
      pawn: {worth: 1}
  piece:
    combine: [colour, figure]
    items:
      {white_king: {label: ♔}, white_queen: {label: ♕}, white_rook: {label: ♖}, white_bishop: {label: ♗},
       black_king: {label: ♚}, black_queen: {label: ♛}, black_rook: {label: ♜}, black_bishop: {label: ♝},
       white_knight: {label: ♘}, white_pawn: {label: ♙}, black_knight: {label: ♞}, black_pawn: {label: ♟}}

board:
  square:
    grid: {columns: 8, rows: 8, first_row: bottom, letters: small, diagonals: true}
    fields: {at_start: optional piece}
    maps:
      at_start: |
        black_rook black_knight black_bishop black_queen black_king black_bishop black_knight black_rook
        black_pawn black_pawn   black_pawn   black_pawn  black_pawn black_pawn   black_pawn   black_pawn
        .          .            .            .           .          .            .            .
        .          .            .            .           .          .            .            .
        .          .            .            .           .          .            .            .
        .          .            .            .           .          .            .            .
        white_pawn white_pawn   white_pawn   white_pawn  white_pawn white_pawn   white_pawn   white_pawn
        white_rook white_knight white_bishop white_queen white_king white_bishop white_knight white_rook

state:
  game:
    turn: {type: colour, start: white}
    may_castle: {type: set of square, start: "[a1, h1, a8, h8]", doc: "Rooks that have not moved, nor has their king"}
    en_passant: {type: optional square, doc: The square that a pawn has just crossed under an enemy pawn's attack}
    quiet_moves: {type: int, doc: Moves by either side since the last capture or pawn move}
  square:
    piece: {type: optional piece, start: self.at_start}

play: run turns

phases:
  turns: |
    while not is_mated(turn) and not is_drawn:
      turn.seat chooses:
        move(a in army(turn), b in targets(a) where not promotes(a, b)) ensuring not in_check(turn): advance(a, b)
        promote(a in army(turn), b in targets(a) where promotes(a, b),
                f in [queen, rook, bishop, knight]) ensuring not in_check(turn):
          advance(a, b)
          b.piece = first(x in piece where x.colour == turn and x.figure == f)
        castle(r in may_castle where can_castle(r)) ensuring not in_check(turn):
          let k = king_of(turn)
          shift(r, towards(k, r, 1))
          advance(k, towards(k, r, 2))
      else: end game                      # stalemate
      turn = next(turn)

procedures:
  shift(square a, square b): |
    b.piece = a.piece
    a.piece = none
  advance(square a, square b): |          # a move, and what follows from it for later moves
    let c = a.piece.colour
    let is_pawn = a.piece.figure == pawn
    quiet_moves = 0 if is_pawn or b.piece != none else quiet_moves + 1
    may_castle = [r for r in may_castle where r != a and r != b and not (a.piece.figure == king and r.row == a.row)]
    if is_pawn and b == en_passant then offset(b, 0, -c.ahead).piece = none
    en_passant = none
    if is_pawn and abs(b.row - a.row) == 2 and any(holds(offset(b, n, 0), next(c), pawn) for n in [-1, 1]):
      en_passant = offset(a, 0, c.ahead)
    shift(a, b)

functions:
  army(colour c): "[s for s in square where s.piece != none and s.piece.colour == c]"
  holds(optional square s, colour c, figure f):
    s != none and s.piece != none and s.piece.colour == c and s.piece.figure == f
  attacks(square a, colour c, figure f): |  # the squares on which such a piece could capture
    if f == king then return a.neighbours
    if f == pawn then return [s for s in a.neighbours where s.row == a.row + c.ahead and s.column != a.column]
    if f == knight then return [s for s in square where abs((s.column - a.column) * (s.row - a.row)) == 2]
    let reached: set of square = []
    for d in f.lines:
      for s in ray(a, d):
        add s to reached
        if s.piece != none then break
    reached
  targets(square a): |                    # where the piece could go, if check did not matter
    let c = a.piece.colour
    let found = [s for s in attacks(a, c, a.piece.figure) where s.piece == none or s.piece.colour != c]
    if a.piece.figure != pawn then return found
    found = [s for s in found where s.piece != none or s == en_passant]   # a pawn goes aslant only to capture
    for n in 1..(2 if a.row == c.back_row + c.ahead else 1):
      let s = offset(a, 0, n * c.ahead)
      if s.piece != none then break
      add s to found
    found
  promotes(square a, square b): a.piece.figure == pawn and b.row == next(turn).back_row
  towards(square k, square r, int n): offset(k, n if r > k else -n, 0)
  can_castle(square r): |                 # the way is clear, and the king neither stands in check nor crosses it
    let k = king_of(turn)
    (r.row == turn.back_row and k in attacks(r, turn, rook)
      and not in_check(turn) and not is_attacked(towards(k, r, 1), turn))
  king_of(colour c): first(s in square where holds(s, c, king))
  is_attacked(square a, colour c): |      # look outwards as each figure would, for an enemy of that figure
    any(holds(s, next(c), f) for f in figure for s in attacks(a, c, f))
  in_check(colour c): is_attacked(king_of(c), c)
  is_mated(colour c): in_check(c) and all(would(advance(a, b), in_check(c)) for a in army(c) for b in targets(a))
  is_drawn: |
    let repeated = times_seen(square.piece, turn, may_castle, en_passant) >= repetitions
    repeated or quiet_moves >= 2 * quiet_limit or too_few_to_mate
  too_few_to_mate: |                      # besides the kings: one knight, or only bishops on squares of one colour
    let rest = [s for s in square where s.piece != none and s.piece.figure != king]
    if count(rest) == 1 and first(rest).piece.figure == knight then return true
    any(all(s.piece.figure == bishop and (s.column + s.row) % 2 == shade for s in rest) for shade in 0..1)

invariants:
  each side has one king: all(count(s in square where holds(s, c, king)) == 1 for c in colour)
  nobody has moved into check: not in_check(next(turn))

result:
  score: 1 if player != turn.seat and is_mated(turn) else 0

strategies:
  sensible:
    doc: Mates if it can. Otherwise it wins material, keeps off attacked squares, and closes in on the king.
    move(a, b): |
      (1000 if would(advance(a, b), is_mated(next(turn))) else 0)
      + (10 * b.piece.figure.worth if b.piece != none else 0)
      - (10 * a.piece.figure.worth if would(advance(a, b), is_attacked(b, turn)) else 0)
      + (1 if distance(b, king_of(next(turn))) < distance(a, king_of(next(turn))) else 0)
    promote(a, b, f): 10 * f.worth
    castle: 5

display:
  guide:
    goal: Attack the other king so that no move can save it. A player who cannot move, and is not in check, draws.
    turn: Move one of your pieces. Pick it, and then one of the squares that are outlined. It takes an enemy piece that stands there.
    pieces: |
      A rook goes any way along a row or a column, a bishop along a diagonal, and the queen along either. None of them jumps.
      The king goes one square. A knight jumps two squares one way, and one to the side.
      A pawn goes one square ahead, or two at first, and takes diagonally. On the last row it becomes a queen, rook, bishop or knight.
      A pawn that has just gone two squares can be taken as if it had gone one.
    draws: A game is also drawn if a position comes up {repetitions} times, after {quiet_limit} moves each with no capture or pawn move, or if too few pieces are left to mate.
  sentences: {move: "{a} to {b}", promote: "{a} to {b}, and promote to {f}"}
  questions: {move: "Which piece do you move?"}
  reasons: {in_check: your king would be in check, targets: that piece cannot go there}
  labels: {p1: White, p2: Black}
  notices:
    Your king is in check.: any(c.seat == player and in_check(c) for c in colour)
    The other king is in check.: any(c.seat != player and in_check(c) for c in colour)
  hide: [turn, en_passant, quiet_moves, may_castle]
  help: {castle: "Name the rook. The king goes two squares towards it, and it lands on the square that he crossed."}
