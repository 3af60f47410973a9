format: 1
rules: last_letter.yaml
tests:
  a right guess knocks a rival out, and the last player in takes a token:
    given: |
      deck = [sentry, spy]
      p1.hand = [shield]
      p2.hand = [trader]
    run: [turns, award]
    steps: [chance sentry, play sentry, illegal accuse p2 sentry, accuse p2 trader, scores 1 0]
  a shield leaves nobody to pick:
    given: |
      deck = [duellist, duellist]
      p1.hand = [shield]
      p2.hand = [heir]
    run: turns
    steps: [p1 play shield, p2 play duellist, over, expect not p1.out]
  the dowager must be played beside a herald:
    given: |
      deck = [herald]
      p1.hand = [dowager]
    run: turns
    steps: [illegal play herald, play dowager]
  a herald with an empty deck gives the card that was set aside:
    given: |
      deck = [herald]
      aside = [heir]
      p1.hand = [spy]
      p2.hand = [trader]
    run: [turns, award]
    steps: [play herald, recall p1, "expect p1.hand == [heir]", scores 1 0]
