format: 1
rules: leduc_poker
tests:
  a pair beats a higher card, and raises double in the second round:
    steps: [chance jack_hearts, chance king_hearts, raise, call, chance jack_spades 1/4, raise, call, scores 7 -7]
  there are two raises a round, and folding needs a bet to fold to:
    steps: [illegal fold, raise, raise, illegal raise, fold, scores -3 3]
  equal ranks split the pot:
    steps: [chance queen_hearts, chance queen_spades, call, call, call, call, scores 0 0]
