extends: charon
name: Charon Inc., with three bad cards
kinds:
  card:
    items:
      habitat_b: {building: palace}                 # too strong
      foundry_c: {cost: {blue: 2, black: 1}}        # too cheap
      refinery_d: {building: ruin}                  # useless
add:
  kinds:
    building:
      items: {palace: {points: 13}, ruin: {points: 0}}
