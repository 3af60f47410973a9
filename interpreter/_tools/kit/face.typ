// A card's face, from the data of `table/faces.py`.

#let sizes = (1, 0.9, 0.8, 0.7, 0.6, 0.52)
#let padding = 3mm

// A long word may break anywhere, so that it cannot run off the card.
#let breakable(words) = words.replace(regex("\\S{18,}"), found => found.text.clusters().join("\u{200b}"))

#let token(one, is-counted) = {
  let colour = one.at("colour", default: "")
  let symbol = one.at("symbol", default: "")
  box({
    if colour != "" { box(width: 0.9em, height: 0.9em, baseline: 0.12em, radius: 0.2em, fill: rgb(colour), stroke: 0.4pt); h(0.25em) }
    if symbol != "" { symbol; h(0.2em) }
    if one.count > 1 or is-counted { strong(str(one.count)); h(0.25em) }
    breakable(one.label)
  })
}

#let entry(one, is-plain) = {
  let is-truth = one.number == none and one.tokens.len() == 0
  if one.symbol != "" { text(size: 1.4em, one.symbol); sym.space.nobreak } else if not is-plain or is-truth { text(fill: luma(80), breakable(one.label)); [ ] }
  if one.number != none { text(size: 1.4em, strong(str(one.number))) }
  one.tokens.map(part => token(part, one.at("is_counted", default: false))).join([, ])
}

#let badge(words, fill) = box(fill: fill, stroke: 0.5pt, radius: 1em, inset: (x: 0.45em, y: 0.35em), text(fill: black, strong(words)))

#let price-of(face) = if face.cost.len() == 1 { face.cost.first().number }

// Its top and its bottom. Without `has-text`, it points to the pages that have the text.
#let halves(face, file, has-text) = {
  let (paint, ink) = if face.colour == "" { (luma(225), black) } else { (rgb(face.colour), rgb(face.ink)) }
  let title = (face.symbol + " " + face.title).trim()
  let longest = calc.max(1, ..title.split(" ").map(word => calc.min(17, word.clusters().len())))
  let head = block(width: 100%, fill: paint, radius: 1.5mm, inset: 0.5em, text(fill: ink, size: 1.1em, grid(
    columns: (auto, 1fr, auto), column-gutter: 0.35em, align: horizon,
    if price-of(face) != none { badge(str(price-of(face)), rgb("#ffe38a")) },
    text(size: calc.min(1, 10 / longest) * 1em, strong(breakable(title))),
    if face.points != none { badge("★" + str(face.points), white) },
  )))
  let top = {
    head
    if file != none { image(file, width: 100%, height: 7.5em, fit: "cover") }
    if has-text {
      if face.tags.len() > 0 { block(emph(face.tags.map(one => entry(one, one.number == none)).join([ · ]))) }
      if price-of(face) == none and face.cost.len() > 0 {
        block(width: 100%, fill: luma(243), inset: 0.5em, radius: 1mm, {
          text(fill: luma(80))[cost ]
          face.cost.map(one => entry(one, one.number == none)).join([, ])
        })
      }
      if face.text != "" { block(above: 1.2em, breakable(face.text)) }
    } else { block(emph[Too long for a card: see the last pages.]) }
  }
  let is-brief = face.gives.all(one => one.symbol != "")
  (top, if has-text { face.gives.map(one => entry(one, false)).join(if is-brief { h(1fr) } else { linebreak() }) })
}

#let base-size(width) = calc.min(11pt, width / 63mm * 11pt)

// The share of the usual type size at which it fits, or none.
#let fit(face, file, width, height) = sizes.find(share => {
  let parts = halves(face, file, true).map(half => block(width: width - 2 * padding, text(size: share * base-size(width), [#half])))
  parts.map(part => measure(part).height).sum() + 2mm <= height - 2 * padding
})

#let card(face, file, width, height, share) = box(width: width, height: height, inset: padding, {
  if face.rank != "" {
    set text(fill: if face.colour == "" { black } else { rgb(face.colour) }, size: width / 63mm * 20pt)
    let corner = box(align(center, stack(spacing: 0.25em, strong(face.rank), face.symbol)))
    place(top + left, corner)
    place(bottom + right, rotate(180deg, corner))
    place(center + horizon, text(size: 2.6em, if face.symbol == "" { face.rank } else { face.symbol }))
  } else {
    set text(size: (if share == none { 0.7 } else { share }) * base-size(width))
    let letters = face.title.clusters()
    let shown = if share == none and letters.len() > 60 { face + (title: letters.slice(0, 60).join() + "…") } else { face }
    let (upper, lower) = halves(shown, file, share != none)
    upper
    let is-bare = file == none and face.text == "" and (face.cost + face.gives + face.tags).len() == 0
    if is-bare and face.colour != "" { place(center + horizon, circle(radius: width / 3, fill: rgb(face.colour), stroke: 0.5pt)) }
    place(bottom, block(width: 100%, lower))
  }
})
