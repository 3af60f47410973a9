format: 1
rules: charon_six_players
tests:
  six players have 24 zones, all with gems:
    players: 6
    steps: [expect count(zone) == 24 and all(any(z.stock) for z in zone) and action_capacity == 2]
  five players have the map of the base game:
    players: 5
    steps: [expect count(zone) == 20 and bag_per_color == 5]
