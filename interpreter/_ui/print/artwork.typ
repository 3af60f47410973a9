// Backs, tokens and mats, from the data of `typesetting.py`.
#import "text.typ": fitted

#let back(one, width, height) = box(width: width, height: height, {
  let (paint, side) = (rgb(one.colour), calc.min(width, height))
  let inset = side / 16
  if one.outline == "hex" {
    let corners = ((0.5, 0), (1, 0.25), (1, 0.75), (0.5, 1), (0, 0.75), (0, 0.25))
    place(polygon(fill: paint, ..corners.map(((x, y)) => (x * width, y * height))))
  } else {
    place(center + horizon, rect(width: width - 2 * inset, height: height - 2 * inset, radius: 2mm, fill: white, stroke: 3pt + paint))
  }
  set text(fill: if one.outline == "hex" { white } else { paint }, weight: "bold")
  let sizes = (1, 0.8, 0.6, 0.4).map(share => share * side / 63mm * 18pt)
  place(center + horizon, align(center, fitted(one.label, width - 4 * inset, height / 2, sizes)))
})

#let token(one, width, height) = box(width: width, height: height, fill: rgb(one.colour), clip: true, {
  set text(fill: rgb(one.ink))
  set par(leading: 0.25em)
  let room = width - 2mm
  let sign = (one.symbol + " " + one.multiple).trim()
  let seat = if one.seat != "" { text(size: 5.5pt, one.seat) }
  let above = if sign != "" { fitted(sign, room, 7mm, (20pt, 14pt, 10pt, 7pt)) }
  let label = if sign == "" {
    strong(fitted(one.label, room, 10mm, (9pt, 8pt, 7pt, 6pt, 5pt, 4pt)))
  } else {
    fitted(one.label, room, 4mm, (6pt, 5pt, 4pt))
  }
  place(center + horizon, align(center, stack(spacing: 1mm, ..(above, label, seat).filter(part => part != none))))
})

#let track(area, cell, paint) = {
  place(dx: 1mm, dy: 1.8mm, text(size: 9pt, strong(area.label)))
  for (row, values) in area.rows.enumerate() {
    let signs = values.map(value => if row == 0 { str(value) } else { "+" + str(value) })
    if area.is_signed and row == 0 { signs.push("minus") }
    for (column, sign) in signs.enumerate() {
      let size = calc.min(14pt, 50pt / sign.len())
      let fill = paint.lighten(if calc.even(row) { 90% } else { 78% })
      place(dx: 1mm + column * cell, dy: 6mm + row * cell, rect(width: cell, height: cell, inset: 0pt, fill: fill, stroke: 0.5pt + luma(110), align(center + horizon, text(size: size, sign))))
    }
  }
}

#let space(area) = {
  let (width, height) = area.size.map(side => side * 1mm)
  let stroke = (paint: luma(130), thickness: 0.6pt, dash: "dashed")
  box(width: width, height: height, inset: 1mm, box(width: 100%, height: 100%, inset: 2mm, radius: 2mm, stroke: stroke, clip: true, {
    strong(fitted(area.label, width - 6mm, 9mm, (10pt, 8pt, 6pt)))
    text(fill: luma(70), fitted(area.text, width - 6mm, height - 14mm, (8pt, 7pt, 6pt, 5pt)))
  }))
}

#let mat(one, width, height) = box(width: width, height: height, fill: white, clip: true, {
  let paint = rgb(one.colour)
  place(rect(width: width, height: 9mm, fill: paint, inset: (x: 3mm), align(horizon, text(size: 13pt, fill: rgb(one.ink), strong(one.label)))))
  for area in one.areas {
    place(dx: area.x * 1mm, dy: area.y * 1mm, box(width: width, if area.is_track { track(area, one.cell * 1mm, paint) } else { space(area) }))
  }
})
