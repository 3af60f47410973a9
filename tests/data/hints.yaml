format: 1
name: Hints
doc: Build five rows in order, together. You see every hand but your own.
credit: Follows Hanabi, by Antoine Bauza, in our own words. We are not affiliated with him.
players: 2-5

params:
  hand_size: {by_players: {2-3: 5, 4-5: 4}}

kinds:
  colour: {items: [red, yellow, green, white, blue]}
  rank: {numbered: 1..5}
  card: {combine: [colour, rank]}

state:
  game:
    deck: {type: bag of card, seen_by: nobody}
    discards: bag of card
    hints: {type: int, start: 8}
    lives: {type: int, start: 3}
    last_turns: int
  player:
    hand: {type: list of card, size: 5, seen_by: viewer != owner}
  colour: {height: int}

play: |
  for c in card: add (3 if c.rank.number == 1 else 1 if c.rank.number == 5 else 2) of c to deck
  for p in players: deal hand_size from deck to p.hand
  loop:
    for p in players:
      if not any(deck) then last_turns += 1
      turn(p)
      if lives == 0 or built == 25 or last_turns == player_count then end game

procedures:
  turn(player p): |
    p chooses:
      play(n in 1..count(p.hand)):
        let c = p.hand[n]
        show c
        remove c from p.hand
        if c.rank.number == c.colour.height + 1:
          c.colour.height += 1
          if c.rank.number == 5 then hints = min(8, hints + 1)
        else:
          add c to discards
          lives -= 1
        if any(deck) and lives > 0 and built < 25 then deal 1 from deck to p.hand
      discard(n in 1..count(p.hand)) if hints < 8:
        move p.hand[n] from p.hand to discards
        hints += 1
        if any(deck) then deal 1 from deck to p.hand
      tell_colour(q in players - [p], k in colour where any(c.colour == k for c in q.hand)) if hints > 0:
        hints -= 1
        show [c.colour == k for c in q.hand]
      tell_rank(q in players - [p], r in rank where any(c.rank == r for c in q.hand)) if hints > 0:
        hints -= 1
        show [c.rank == r for c in q.hand]

functions:
  built: sum(k.height for k in colour)

result:
  score: built if lives > 0 else 0
  wins: built == 25
