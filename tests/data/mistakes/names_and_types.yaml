players: 2
params: {prize: 3}
kinds:
  gem: {items: [red, blue]}
  card:
    fields: {cost: int}
    items:
      well: {cost: 1}
      mill: {cots: 2}                                   # error: unknown-key at cots
      barn: {cost: two}                                 # error: bad-value at two
state:
  game:
    deck: set of crad                                   # error: unknown-name at crad
    pile: bag of gem
  player: {coins: int, hand: set of card}
functions:
  plain: prize + prise                                  # error: unknown-name at prise
  double: "prize * 2 + priez"                           # error: unknown-name at priez
  single: 'prize   +   rpize'                           # error: unknown-name at rpize
  escaped: "prize\x20+ prizes"                          # error: unknown-name at prizes
  folded: >
    prize +
      prize + przie                                     # error: unknown-name at przie
play: |
  for p in players:
    p.cоins = 1                                         # error: unknown-name at cоins
    if p.coins then p.coins = 0                         # error: wrong-type at p.coins
    if p.coins = 1 then p.coins = 0                     # error: syntax at = 1
    if true && false then break                         # error: syntax at &&
    add “red” to pile                                   # error: odd-character at “
    p.coins = 3 — 1                                     # error: odd-character at —
    add well to pile                                    # error: wrong-type at well
    add rde to pile                                     # error: unknown-name at rde
    prize = 4                                           # error: not-changeable at prize
    p.coins = count(p.hand, 2)                          # error: argument-count at count
    p.coins = 1.5                                       # error: syntax at .5
    shuffle pile                                        # error: wrong-type at pile
  run nowhere                                           # error: unknown-name at nowhere
  break                                                 # error: syntax at break
result:
  score: player.hand                                    # error: wrong-type at player.hand
  best: most                                            # error: wrong-shape at most
