extends: market_town
name: Market Town, with three bad cards
kinds:
  card:
    items:
      forge: {points: 3}                            # too strong
      farm: {cost: 2}                               # too cheap
      shilling: {coins: 0}                          # useless
