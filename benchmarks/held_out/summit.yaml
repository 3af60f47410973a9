# A race with two dice and captures. The learner was never tuned on it.
format: 1
name: Summit
doc: Bring three climbers up the path. Land on a lone rival to send it down; the huts are safe.
players: 2

params:
  top: 20

kinds:
  rope: {numbered: 1..3}

state:
  game:
    winner: optional player
    dice: {type: list of int, size: 2}
  rope:
    first: int
    second: int

play: |
  let p = p1
  repeat 150:
    roll one from 1..6
    roll other from 1..6
    dice = [one, other]
    p chooses:
      climb(r in rope where height(p, r) < top, steps in dice): advance(p, r, steps)
    if all(height(p, r) == top for r in rope): winner = p; end game
    p = next(p)

functions:
  height(player p, rope r): r.first if p == p1 else r.second
  is_exposed(player p, int at): at % 5 != 0 and count(r in rope where height(p, r) == at) == 1

procedures:
  place(player p, rope r, int at): |
    if p == p1: r.first = at
    else: r.second = at
  advance(player p, rope r, int steps): |
    let at = min(top, height(p, r) + steps)
    place(p, r, at)
    if is_exposed(next(p), at):
      for rival in rope where height(next(p), rival) == at: place(next(p), rival, 0)

result:
  wins: player == winner

strategies:
  guide:    # Captures what is high up, prefers the huts, and otherwise takes the longer step with the leading climber.
    climb(r, steps): |
      let at = min(top, height(me, r) + steps)
      (3 * at if is_exposed(next(me), at) else 0) + (at if at % 5 == 0 else 0) + 2 * (at - height(me, r)) + height(me, r) / 4
