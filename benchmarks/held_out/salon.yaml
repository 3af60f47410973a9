# An auction game. The learner was never tuned on it.
format: 1
name: Salon
doc: Bid for paintings. A school pays more the more of it you own, and money that you keep counts a little.
players: 2

params:
  purse: 24
  lots: 14

kinds:
  school:
    items: [portrait, landscape, still_life, marine]

state:
  game:
    stock: bag of school
    lot: optional school
    price: int
    leader: optional player
    opener: {type: player, start: p1}
    is_sold: bool
  player:
    coins: {type: int, start: purse}
    paintings: bag of school

play: |
  for s in school: add 4 of s to stock
  repeat lots:
    draw picture from stock
    lot = picture; price = 0; leader = none; is_sold = false
    let bidder = opener
    while not is_sold:
      bidder chooses:
        bid(step in 1..3 where price + step <= bidder.coins): price += step; leader = bidder
        pass: is_sold = true
      bidder = next(bidder)
    let buyer = leader if leader != none else bidder
    buyer.coins -= price
    add picture to buyer.paintings
    opener = next(opener)

functions:
  worth(int count): count * (count + 1)

result:
  score: sum(worth(player.paintings[s]) for s in school) + player.coins / 2

strategies:
  appraiser:    # Bids in small steps, up to what the painting adds for itself and a part of what it adds for the rival.
    bid(step): |
      let wanted = 2 + 2 * me.paintings[lot] + next(me).paintings[lot]
      10 - step if price + step <= min(wanted, 1 + me.coins / 2) else -1
    pass: 0
