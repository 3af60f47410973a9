format: 1
rules: charon_hex
tests:
  an inner zone has six roads and six crossings:
    players: 5
    steps: [expect count(s in C2.sites where s.site == road) == 6 and count(C2.sites) == 13]
  a flag on a crossing mines three zones:
    given: |
      crossing_B2_C2_C3.flag = p1
      for z in zone: add blue to z.stock
    run: mine
    steps: ["expect p1.gems[blue] == 3"]
