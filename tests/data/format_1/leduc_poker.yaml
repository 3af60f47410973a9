format: 1
name: Leduc poker
doc: One card each, a shared card, and two rounds of betting. A score is the chips won or lost.
credit: Devised by Finnegan Southey and colleagues at the University of Alberta. This project is not affiliated with them.
players: 2

params:
  first_raise: {default: 2, min: 1, doc: The size of a raise before the shared card}
  second_raise: {default: 4, min: 1, doc: The size of a raise after it}
  raises_per_round: {default: 2, min: 0}

kinds:
  rank: {items: [jack, queen, king]}
  suit: {items: [hearts, spades]}
  card: {combine: [rank, suit]}

state:
  game:
    deck: {type: set of card, start: card, seen_by: nobody}
    shared: optional card
    winner: optional player
  player:
    card: {type: optional card, seen_by: owner}
    stake: {type: int, start: 1}

play: |
  for p in players: draw p.card from deck
  betting(first_raise)
  draw shared from deck
  betting(second_raise)
  for p in players: show p.card
  winner = sole_best(p in players by (p.card.rank == shared.rank, p.card.rank))

procedures:
  betting(int size): |
    let raises = 0
    let p = p1
    loop:
      let to_match = next(p).stake
      p chooses:
        fold if p.stake < to_match:
          winner = next(p)
          end game
        call:
          p.stake = to_match
          if raises > 0 or p == p2 then break
        raise if raises < raises_per_round:
          p.stake = to_match + size
          raises += 1
      p = next(p)

functions:
  chips(player p): 0 if winner == none else next(p).stake if p == winner else -p.stake

result:
  score: chips(player)
  payoff: chips(player)
