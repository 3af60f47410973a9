# A sixth colour of gem. The 66 cards, whose costs are our own invention, are kept in a spreadsheet.
format: 1
extends: ../charon.yaml
name: Charon, with red gems

add:
  kinds:
    gem:
      items:
        red: {before: clear}

kinds:
  card:
    items: {from: charon_red_cards.csv}

display:
  colors: {red: "#d8453e"}
