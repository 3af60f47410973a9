players: 2
kinds: {card: {items: [ace, king]}}
state:
  game: {deck: {type: set of card, start: card}, pile: list of card, pot: int}
  player: {coins: int, hand: set of card}
procedures:
  rob(player p): |
    p.coins = 0                                         # error: conflict at p.coins
play: |
  let total = 0
  each p in players at once:
    deal 1 from deck to p.hand                          # error: conflict at deck
    add ace to pile                                     # error: conflict at pile
    pot = 1                                             # error: conflict at pot
    total += 1                                          # error: conflict at total
    rob(next(p))
    show p.hand                                         # error: conflict at show
    end game                                            # error: conflict at end
    next(p) chooses:                                    # error: conflict at next
      wait
  p1 chooses:
    try ensuring pot > 0: roll pot from 1..6            # error: cannot-be-tried at pot
result: {score: player.coins}
