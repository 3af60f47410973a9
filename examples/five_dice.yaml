# Roll five dice up to three times, and fill one of 13 boxes. Further fives of a kind earn a bonus and count as jokers.
format: 1
name: Five Dice
doc: Fill a score sheet with combinations of five dice.
credit: Follows Yahtzee, first published by Edwin S. Lowe, in our own words. We are not affiliated with its publisher.
players: 1-4

kinds:
  face:
    items: [one, two, three, four, five, six]
  box:
    fields: {face: optional face}
    items:
      ones: {face: one}
      twos: {face: two}
      threes: {face: three}
      fours: {face: four}
      fives: {face: five}
      sixes: {face: six}
      three_alike:
      four_alike:
      full_house:
      short_run:
      long_run:
      five_alike:
      chance:

state:
  game:
    dice: bag of face
  player:
    open: {type: set of box, start: box}
    upper: int
    lower: int
    scored_five_alike: bool

play: |
  repeat count(box):
    for p in players:
      throw(p)
      fill_in(p)

procedures:
  throw(player p): |
    dice = []
    roll_the_rest()
    repeat 2:
      loop:
        p chooses:
          pick_up(f in dice): remove f from dice
          roll if count(dice) < 5: break
          stand if count(dice) == 5: break
      if count(dice) == 5 then break
      roll_the_rest()
  roll_the_rest: |
    while count(dice) < 5:
      roll f from face
      add f to dice
  fill_in(player p): |
    if alike == 5 and p.scored_five_alike then p.lower += 100
    p chooses:
      fill(b in allowed(p)):
        if b.face != none then p.upper += worth(p, b)
        else p.lower += worth(p, b)
        if b == five_alike and alike == 5 then p.scored_five_alike = true
        remove b from p.open

functions:
  total: sum(position(f) for f in dice)
  alike: max(dice[f] for f in face)
  has_run(int length): any(all(position(g) not in n..n + length - 1 or g in dice for g in face) for n in 1..7 - length)
  is_joker(player p): alike == 5 and five_alike not in p.open
  allowed(player p): |                    # a joker goes in its own upper box, or else in a lower box, or else anywhere
    let own = [b for b in p.open where b.face in dice]
    let lower = [b for b in p.open where b.face == none]
    p.open if not is_joker(p) else own if any(own) else lower if any(lower) else p.open
  worth(player p, box b): |
    dice[b.face] * position(b.face) if b.face != none
    else total if b == chance or b == three_alike and alike >= 3 or b == four_alike and alike >= 4
    else 25 if b == full_house and (alike == 3 and count(distinct(dice)) == 2 or is_joker(p))
    else 30 if b == short_run and (has_run(4) or is_joker(p))
    else 40 if b == long_run and (has_run(5) or is_joker(p))
    else 50 if b == five_alike and alike == 5
    else 0

result:
  score: player.upper + (35 if player.upper >= 63 else 0) + player.lower

strategies:
  collector:
    doc: Keeps the commonest face, and fills the box that is worth most.
    pick_up(f): 1 if dice[f] < alike and not has_run(4) else -1
    fill(b): worth(me, b) - (15 if b == chance else 0)
