# One game, with no doubling cube. Points are numbered as White sees them: White runs from 24 down to 1, Black from 1 up.
format: 1
name: Backgammon
doc: Race fifteen checkers round the board and bear them off, hitting lone enemies on the way.
credit: Traditional.
players: 2

kinds:
  die: {numbered: 1..6}

board:
  point:
    track: {length: 24}

state:
  game:
    dice: {type: bag of die, doc: What is left to play in this turn}
  point:
    checkers: bag of player
  player:
    bar: int
    off: int

play: |
  run setup
  while count(distinct(dice)) < 2:        # each throws one die; the higher starts, and plays both
    roll whites from die
    roll blacks from die
    dice = [whites, blacks]
    if whites != blacks then race(p1 if whites > blacks else p2)

phases:
  setup: |
    for p in players:
      add 2 of p to at(p, 24).checkers
      add 5 of p to at(p, 13).checkers
      add 3 of p to at(p, 8).checkers
      add 5 of p to at(p, 6).checkers

procedures:
  race(player starter): |
    loop:
      for p in starting_with(starter, players):
        play_dice(p)
        throw()
  throw: |
    roll a from die
    roll b from die
    dice = [a, a, a, a] if a == b else [a, b]
  play_dice(player p): |
    while any(dice):
      p chooses:
        enter(d in dice where may_play(p, 25, d)): advance(p, 25, d)
        move(x in point, d in dice where pips(p, x) > d.number and may_play(p, pips(p, x), d)): advance(p, pips(p, x), d)
        bear_off(x in point, d in dice where pips(p, x) <= d.number and may_play(p, pips(p, x), d)):
          advance(p, pips(p, x), d)
      else: dice = []                     # what cannot be played is lost
      if p.off == 15 then end game
  advance(player p, int n, die d): |      # moves a checker that has n pips to go; the bar is 25
    remove d from dice
    if n == 25 then p.bar -= 1
    else remove p from at(p, n).checkers
    if n <= d.number then p.off += 1
    else land(p, at(p, n - d.number))
  land(player p, point x): |
    if next(p) in x.checkers:             # a lone enemy is hit
      remove next(p) from x.checkers
      next(p).bar += 1
    add p to x.checkers

functions:
  pips(player p, point x): position(x) if p == p1 else 25 - position(x)
  at(player p, int n): first(x in point where pips(p, x) == n)
  places(player p): "[25] if p.bar > 0 else [pips(p, x) for x in point where p in x.checkers]"   # the bar comes first
  rearmost(player p): max(0, places(p))
  can_play(player p, int n, die d): |
    if n not in places(p) then return false
    if n > d.number then return at(p, n - d.number).checkers[next(p)] < 2
    rearmost(p) <= 6 and (n == d.number or n == rearmost(p))
  can_use(player p, die d): any(can_play(p, n, d) for n in places(p))
  plays_both(player p, int n, die d): can_play(p, n, d) and would(advance(p, n, d), any(can_use(p, e) for e in dice))
  may_play(player p, int n, die d): |     # both dice if possible, or else the higher; with doubles no order wastes one
    if not can_play(p, n, d) then return false
    if count(distinct(dice)) == 1 or plays_both(p, n, d) then return true
    if any(plays_both(p, m, e) for m in places(p) for e in dice) then return false
    not any(e > d and can_use(p, e) for e in dice)
  is_backgammoned(player p): rearmost(p) > 18

invariants:
  no point is shared: all(count(distinct(x.checkers)) <= 1 for x in point)
  each side has fifteen checkers: all(p.bar + p.off + sum(x.checkers[p] for x in point) == 15 for p in players)

result:
  score: |                                # a single game, a gammon or a backgammon
    0 if player.off < 15
    else 1 if next(player).off > 0
    else 3 if is_backgammoned(next(player))
    else 2

display:
  labels: {p1: White, p2: Black}
