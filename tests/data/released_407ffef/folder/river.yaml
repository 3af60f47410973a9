format: 1
name: River
doc: Take two cards each. The most points win.
players: 2
params:
  rounds: 2
  bonus: 0
kinds:
  card:
    fields: {points: int}
    items:
      ferry: {points: 1}
      mill: {points: 3}
      bridge: {points: 5}
      weir: {points: 7}
      lock: {points: 9}
state:
  game:
    row: {type: set of card, start: card}
  player:
    taken: set of card
play: |
  repeat rounds:
    for p in players:
      p chooses:
        take(c in row): move c from row to p.taken
result:
  score: bonus + sum(c.points for c in player.taken)
