format: 1
name: Kuhn poker
doc: One card each from three, and one chance to bet. A score is the chips won or lost.
credit: Devised by Harold W. Kuhn. This project is not affiliated with him.
players: 2

kinds:
  card:
    items: [jack, queen, king]

state:
  game:
    deck: {type: set of card, start: card, seen_by: nobody}
    winner: optional player
  player:
    card: {type: optional card, seen_by: owner}
    stake: {type: int, start: 1}

play: |
  for p in players: draw p.card from deck
  run betting
  for p in players: show p.card
  winner = best(p in players by p.card)

phases:
  betting: |
    for p in players:
      p chooses:
        pass
        bet:
          p.stake += 1
          answer(next(p))
          break

procedures:
  answer(player p): |
    p chooses:
      pass:
        winner = next(p)
        end game
      bet: p.stake += 1

functions:
  chips(player p): 0 if winner == none else next(p).stake if p == winner else -p.stake

result:
  score: chips(player)
  payoff: chips(player)
