extends: three_ages
name: Three Ages, with three bad cards
kinds:
  card:
    items:
      cistern: {points: 12}                         # too strong
      royal_avenue: {age: 1, cost: {}}           # too cheap
      assembly: {points: 0}                         # useless
