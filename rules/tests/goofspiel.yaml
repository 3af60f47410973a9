format: 1
rules: goofspiel
tests:
  the higher bid takes the prize, and a card is bid once:
    steps: [chance nine 1/13, p1 bid five, expect p1.bid == none, p2 bid two, expect p1.points == 9, illegal bid five]
  a tied prize is lost:
    steps: [chance king, bid ace, bid ace, expect p1.points + p2.points == 0]
  the last card plays itself:
    steps:
      - chance ace
      - do prizes = [ten]
      - do p1.hand = [ace, king]
      - do p2.hand = [two, three]
      - bid ace
      - bid two
      - scores 10 1
