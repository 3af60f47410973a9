extends: three_ages
name: Three Ages, with a planted pair
kinds:
  card:
    items:
      cistern:
        doc: Gain a jar after each war.
        effects: {after war: owner.jars += 1}
      assembly:
        doc: 8 points for each jar.
        modifies: {card_points: value + 8 * owner.jars}
add:
  state:
    player: {jars: int}
