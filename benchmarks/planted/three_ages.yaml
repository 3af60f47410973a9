extends: three_ages
name: Three Ages, with three bad cards
kinds:
  card:
    items:
      cistern: {points: 12}                         # too strong
      fountain: {points: 8, cost: {}}               # too cheap: it is the Royal Avenue, for nothing
      assembly: {points: 0}                         # useless
