players: 2
kinds:
  card: {items: [low, high]}
state:
  game:
    deck: {type: set of card, start: card, seen_by: nobody}
  player:
    hand: {type: set of card, seen_by: owner}
functions:
  holds(player p): high in p.hand                       # error: peeking at p.hand
  has(player p): high in p.hand
play: |
  p1 chooses:
    bet
    fold
    wait
strategies:
  honest:
    bet: count(next(me).hand) + count(deck) + (1 if has(me) else 0)
  cheat:
    bet: 1 if holds(next(me)) else 0
    fold: 1 if low in deck else 0                       # error: peeking at deck
    wiat: 1                                             # error: unknown-name at wiat
result: {score: count(player.hand)}
