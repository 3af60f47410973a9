format: 1
rules: charon_short
tests:
  the game ends after the second round:
    params: {flags_placed: 0, starting_cards: 0, cards_per_round: 0, action_capacity: 0}
    steps: [done, done, expect round == 2, done, done, over]
