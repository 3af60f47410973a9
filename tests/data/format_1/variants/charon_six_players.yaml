# A sixth seat, and a sixth column of zones for it. The map is our own invention.
format: 1
extends: ../charon.yaml
name: Charon, up to six players
players: 2-6

params:
  bag_per_color: {by_players: {6: 6}}
  action_capacity: {by_players: {6: 2}}

board:
  zone:
    grid: {columns: 6}
    maps:
      mines: |
        1 2 2 2 1 1
        2 3 3 3 2 2
        2 3 3 3 2 2
        1 2 2 2 1 1
      min_players: |
        3 2 2 2 5 6
        2 2 2 2 4 6
        2 2 2 2 4 6
        3 2 2 2 5 6
