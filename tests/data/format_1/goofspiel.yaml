format: 1
name: Goofspiel
doc: Bid your cards in secret for prizes turned up one by one. A tied prize is lost.
credit: Invented by Merrill Flood. This project is not affiliated with him.
players: 2-4

kinds:
  card:
    items: [ace, two, three, four, five, six, seven, eight, nine, ten, jack, queen, king]

state:
  game:
    prizes: {type: set of card, start: card}
    prize: optional card
  player:
    hand: {type: set of card, start: card}
    bid: optional card
    points: int

play: |
  while any(prizes):
    draw prize from prizes
    each p in players where count(p.hand) > 1 chooses secretly:
      bid(c in p.hand): p.bid = c
    for p in players:
      if count(p.hand) == 1 then p.bid = first(p.hand)    # the last card plays itself
      remove p.bid from p.hand
    let highest = sole_best(p in players by p.bid)
    if highest != none then highest.points += position(prize)

result:
  score: player.points
