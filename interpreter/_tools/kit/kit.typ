// Lays out the kit that `typesetting.py` describes in kit.json.
#import "face.typ": breakable, card, fit, halves
#import "reference.typ": reference

#let kit = json("kit.json")
#let (paper-width, paper-height) = kit.paper.map(side => side * 1mm)
#let (card-width, card-height) = kit.card.map(side => side * 1mm)
#let (margin, tile-width, board-margin) = (6.5mm, 45mm, 12mm)

#set document(title: kit.title)
#set text(font: kit.fonts, size: 10pt, hyphenate: false)
#set par(leading: 0.5em, spacing: 0.7em)
#set page(width: paper-width, height: paper-height, margin: 15mm)

#let caption(words) = place(top + left, dx: 16mm, dy: 4mm, text(size: 6pt, fill: luma(90), words))

// The cells stand edge to edge in the middle of the page, so that backs line up, with cut marks outside.
#let sheet(cells, columns, rows, width, height, title, is-back: false) = page(margin: 0mm, {
  let (left-edge, top-edge) = ((paper-width - columns * width) / 2, (paper-height - rows * height) / 2)
  caption(title)
  for (at, cell) in cells.enumerate() {
    let column = if is-back { columns - 1 - calc.rem(at, columns) } else { calc.rem(at, columns) }
    let outline = if is-back { none } else { 0.2pt + luma(190) }
    place(top + left, dx: left-edge + column * width, dy: top-edge + calc.quo(at, columns) * height, box(width: width, height: height, stroke: outline, cell))
  }
  let mark(x, y, angle) = place(top + left, dx: x, dy: y, line(length: 2.5mm, angle: angle, stroke: 0.4pt))
  for column in range(if is-back { 0 } else { columns + 1 }) {
    for y in (top-edge - 3mm, paper-height - top-edge + 0.5mm) { mark(left-edge + column * width, y, 90deg) }
  }
  for row in range(if is-back { 0 } else { rows + 1 }) {
    for x in (left-edge - 3mm, paper-width - left-edge + 0.5mm) { mark(x, top-edge + row * height, 0deg) }
  }
})

#let back(kind) = box(width: 100%, height: 100%, inset: 4mm, rect(width: 100%, height: 100%, radius: 2mm, stroke: 2pt + rgb("#2d4a68"),
  align(center + horizon, text(size: 12pt, fill: rgb("#2d4a68"), strong(breakable(kind.replace("_", " ")))))))

#let sheets(kind, cells, width, height) = {
  let (columns, rows) = (calc.floor((paper-width - 2 * margin) / width), calc.floor((paper-height - 2 * margin) / height))
  for some in cells.chunks(columns * rows) {
    sheet(some, columns, rows, width, height, kind)
    if kit.has_backs { sheet(some.map(_ => back(kind)), columns, rows, width, height, kind + ": backs", is-back: true) }
  }
}

// On whichever way round needs fewer pages. One that is only a little too large is shrunk to fit.
#let board(one) = {
  let (width, height) = one.size.map(side => side * 1mm)
  let ways = (false, true).map(flipped => {
    let (across, down) = (paper-width, paper-height).map(side => side - 2 * board-margin)
    if flipped { (across, down) = (down, across) }
    let (columns, rows) = (calc.ceil(0.8 * width / across), calc.ceil(0.8 * height / down))
    (columns * rows, flipped, across, down, columns, rows)
  })
  let (pages, flipped, across, down, columns, rows) = ways.sorted(key: way => way.first()).first()
  let share = calc.min(1, columns * across / width, rows * down / height)
  let (across, down) = (share * width / columns, share * height / rows)
  for row in range(rows) {
    for column in range(columns) {
      page(flipped: flipped, margin: 0mm, {
        caption(one.name + if pages > 1 { ": row " + str(row + 1) + " of " + str(rows) + ", column " + str(column + 1) + " of " + str(columns) + ". Cut along the line, and join." })
        place(top + left, dx: board-margin, dy: board-margin, box(width: across, height: down, clip: true, stroke: 0.3pt + luma(120),
          place(top + left, dx: -column * across, dy: -row * down, box(width: share * width, height: share * height, image(one.file, width: share * width)))))
      })
    }
  }
}

#context {
  let (shrunk, overfull, pages) = ((), (), [])
  for group in kit.groups {
    let (width, height) = if group.sides == 0 { (card-width, card-height) } else { (tile-width, tile-width * if group.sides == 6 { 1.156 } else { 1 }) }
    let cells = ()
    for item in group.items {
      let cell = if item.face == none { image(item.file, width: width) } else {
        let share = if item.face.rank == "" { fit(item.face, item.file, width, height) } else { 1 }
        if share == none { overfull.push(item) } else if share < 0.75 { shrunk.push(item.name) }
        card(item.face, item.file, width, height, share)
      }
      cells += (cell,) * item.copies
    }
    pages += sheets(group.kind, cells, width, height)
  }
  let told = (shrunk: shrunk, overfull: overfull.map(item => item.name))
  // It stands in the background, since anything between two pages would make a page of its own.
  set page(background: context if here().page() == 1 [#metadata(told + (pages: counter(page).final().first())) <told>])
  if kit.reference != none { page(reference(kit.title, kit.players, kit.reference)) }
  pages
  for one in kit.boards { board(one) }
  if overfull.len() > 0 {
    page({
      heading[Too long for a card]
      for item in overfull { block(above: 1.5em, halves(item.face, none, true).join()) }
    })
  }
}
