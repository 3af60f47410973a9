extends: market_town
name: Market Town, with three bad cards
kinds:
  card:
    items:
      patron: {points: 7}                           # too strong
      taxman: {cost: 2}                             # too cheap
      crown: {coins: 0}                             # useless
