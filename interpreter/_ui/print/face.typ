// A card's face, from the data of `render/svg/faces.py`.
#import "text.typ": breakable, direction-of, long-word

#let shares = (1, 0.9, 0.8, 0.7, 0.6, 0.52)
#let padding = 3.5mm
#let smallest-type = 4.5pt

#let swatch(colour) = box(width: 0.9em, height: 0.9em, baseline: 0.12em, radius: 0.2em, fill: rgb(colour), stroke: 0.4pt)

#let token(one, is-counted, width) = box({
  let colour = one.at("colour", default: "")
  let symbol = one.at("symbol", default: "")
  if colour != "" { swatch(colour); h(0.25em) }
  if symbol != "" { symbol; h(0.2em) }
  if one.count > 1 or is-counted { strong(str(one.count)); h(0.25em) }
  breakable(one.label, width)
})

// A field and its value. A plain one goes without the field's name.
#let entry(one, is-plain, width) = {
  let is-truth = one.number == none and one.tokens.len() == 0
  if one.symbol != "" {
    text(size: 1.4em, one.symbol)
    sym.space.nobreak
  } else if not is-plain or is-truth {
    text(fill: luma(80), breakable(one.label, width))
    [ ]
  }
  if one.number != none { text(size: 1.4em, strong(str(one.number))) }
  one.tokens.map(part => token(part, one.at("is_counted", default: false), width)).join([, ])
}

#let inline-symbol(one, pictures, width) = {
  if one.symbol != "" {
    box(one.symbol)
  } else if one.name in pictures {
    box(baseline: 0.25em, image(pictures.at(one.name), height: 1.2em))
  } else {
    box({
      if one.colour != "" { swatch(one.colour); h(0.2em) }
      strong(breakable(one.label, width))
    })
  }
}

#let card-text(lines, pictures, width) = for line in lines {
  let words = line.filter(part => type(part) == str).sum(default: "")
  let parts = line.map(part => if type(part) == str { breakable(part, width) } else { inline-symbol(part, pictures, width) })
  context {
    set text(dir: direction-of(words, otherwise: text.dir))
    block(width: 100%, spacing: 0.6em, parts.sum(default: []))
  }
}

#let badge(words, fill) = box(fill: fill, stroke: 0.5pt, radius: 1em, inset: (x: 0.45em, y: 0.35em), text(fill: black, dir: ltr, strong(words)))

#let price-of(face) = if face.cost.len() == 1 { face.cost.first().number }

#let heading-of(face, width) = context {
  let (paint, ink) = if face.colour == "" { (luma(225), black) } else { (rgb(face.colour), rgb(face.ink)) }
  let title = (face.symbol + " " + face.title).trim()
  let price = if price-of(face) != none { badge(str(price-of(face)), rgb("#ffe38a")) }
  let points = if face.points != none { badge("★" + str(face.points), white) }
  let room = width - measure([#price#points]).width - 1.8em.to-absolute()
  let widest = calc.max(1pt, ..title.matches(long-word).map(found => measure(strong(found.text)).width))
  let share = calc.clamp(0.98 * room / widest, 0.65, 1)
  block(width: 100%, fill: paint, radius: 1.5mm, inset: 0.5em, text(fill: ink, grid(
    columns: (auto, 1fr, auto), column-gutter: 0.35em, align: horizon,
    price, text(size: share * 1em, dir: direction-of(title), strong(breakable(title, room))), points,
  )))
}

// Its top and its bottom. Without `has-text`, it points to the pages that have the text.
#let halves(face, pictures, width, picture-height, has-text) = {
  let top = {
    text(size: 1.1em, heading-of(face, width))
    if face.name in pictures and picture-height > 0pt {
      context image(pictures.at(face.name), width: 100%, height: picture-height * (text.size / 11pt), fit: "cover")
    }
    if has-text {
      if face.tags.len() > 0 { block(emph(face.tags.map(one => entry(one, one.number == none, width)).join([ · ]))) }
      if price-of(face) == none and face.cost.len() > 0 {
        block(width: 100%, fill: luma(243), inset: 0.5em, radius: 1mm, {
          text(fill: luma(80))[cost ]
          face.cost.map(one => entry(one, one.number == none, 0.85 * width)).join([, ])
        })
      }
      if face.lines.len() > 0 { block(above: 1.2em, width: 100%, card-text(face.lines, pictures, width)) }
    } else {
      block(emph[Too long for a card: see the last pages.])
    }
  }
  let is-brief = face.gives.all(one => one.symbol != "")
  let bottom = if has-text { face.gives.map(one => entry(one, false, width)).join(if is-brief { h(1fr) } else { linebreak() }) }
  (top, bottom).map(half => text(dir: direction-of(face.title, otherwise: direction-of(face.text)), [#half]))
}

#let usual-type(width, height) = calc.clamp(calc.min(width, height) / 63mm * 11, 6, 14) * 1pt
#let picture-height(width, height) = height / 3 * (11pt / usual-type(width, height))

// The share of the usual type size at which it fits, or none.
#let fit(face, pictures, width, height) = shares.find(share => {
  let size = share * usual-type(width, height)
  let inner = width - 2 * padding
  let parts = halves(face, pictures, inner, picture-height(width, height), true)
  let needed = parts.map(half => measure(block(width: inner, text(size: size, half))).height).sum()
  size >= smallest-type and needed + 2mm <= height - 2 * padding
})

// It has corner indices, if there is nothing more to say than its rank and suit.
#let is-a-playing-card(face) = {
  face.rank != "" and face.text == "" and face.points == none and not face.picture and (face.cost + face.gives + face.tags).len() == 0
}

#let playing-card(face, width, height) = {
  set text(fill: if face.colour == "" { black } else { rgb(face.colour) }, size: calc.min(width, height) / 63mm * 20pt)
  let corner = box(align(center, stack(spacing: 0.25em, strong(face.rank), face.symbol)))
  place(top + left, corner)
  place(bottom + right, rotate(180deg, corner))
  place(center + horizon, text(size: 2.6em, if face.symbol == "" { face.rank } else { face.symbol }))
  // A suit without a sign of its own goes by its name.
  if face.symbol == "●" { place(center + horizon, dy: 2em, text(size: 0.45em, fill: black, face.title)) }
}

#let other-card(face, pictures, width, height, share) = {
  set text(size: (if share == none { 0.7 } else { share }) * usual-type(width, height))
  let letters = face.title.clusters()
  let shown = if share == none and letters.len() > 60 { face + (title: letters.slice(0, 60).join() + "…") } else { face }
  let (upper, lower) = halves(shown, pictures, width - 2 * padding, picture-height(width, height), share != none)
  upper
  let is-bare = not face.picture and face.text == "" and (face.cost + face.gives + face.tags).len() == 0
  if is-bare and face.colour != "" {
    place(center + horizon, dy: 1em, circle(radius: calc.min(width, height) / 4, fill: rgb(face.colour), stroke: 0.5pt))
  }
  place(bottom, block(width: 100%, lower))
}

#let card(face, pictures, width, height, share) = box(width: width, height: height, inset: padding, clip: true, {
  if is-a-playing-card(face) { playing-card(face, width, height) } else { other-card(face, pictures, width, height, share) }
})
