// Sets the pages that `typesetting.py` describes in kit.json. Where things go is decided there.
#import "artwork.typ": back, mat, token
#import "face.typ": card, fit, halves, is-a-playing-card
#import "reference.typ": reference

#let kit = json("kit.json")
#let in-mm(lengths) = lengths.map(length => length * 1mm)
#let (paper-width, paper-height) = in-mm(kit.paper)
#let margin = 15mm

#set document(title: kit.title)
#set text(font: kit.fonts, size: 10pt, hyphenate: false, dir: ltr)
#set par(leading: 0.5em, spacing: 0.7em)
#set page(width: paper-width, height: paper-height, margin: margin, fill: white)

#let face-size(one) = {
  let (width, height) = in-mm(one.size)
  (width, if one.footer == "" { height } else { height - 2.5mm })
}

// `share` is that of the usual type size at which a card's text fits.
#let drawn(one, number, share) = {
  let (width, height) = in-mm(one.size)
  if one.sort == "card" {
    box(width: width, height: height, {
      place(card(one.face, kit.pictures, ..face-size(one), share))
      place(bottom + center, dy: -3mm, text(size: 6pt, fill: rgb(one.colour), one.footer))
    })
  } else if one.sort in ("tile", "board") {
    box(width: width, height: height, image(str(number) + ".svg", width: width, height: height, fit: "stretch"))
  } else {
    (back: back, token: token, mat: mat).at(one.sort)(one, width, height)
  }
}

// A card gets a border in its deck's colour, which runs out over the cut. A tile gets a larger copy of itself.
#let bled(one, content, bleed) = {
  let (width, height) = in-mm(one.size)
  box(width: width, height: height, {
    if one.sort == "tile" {
      place(scale(x: (width + 2 * bleed) / width * 100%, y: (height + 2 * bleed) / height * 100%, content))
    } else {
      place(dx: -bleed, dy: -bleed, rect(width: width + 2 * bleed, height: height + 2 * bleed, fill: rgb(one.colour)))
    }
    if one.sort == "card" { place(dx: 2mm, dy: 2mm, rect(width: width - 4mm, height: height - 4mm, radius: 2mm, fill: white)) }
    place(content)
  })
}

#let placed(placement, contents, dx, dy) = {
  let content = contents.at(placement.artwork)
  if placement.bleed > 0 { content = bled(kit.artworks.at(placement.artwork), content, placement.bleed * 1mm) }
  if placement.scale != 1 { content = scale(placement.scale * 100%, origin: top + left, content) }
  if placement.turn != 0 { content = rotate(placement.turn * 1deg, reflow: true, content) }
  // In a smaller box, Typst would move what is too large for it.
  let room = 3 * calc.max(..kit.artworks.at(placement.artwork).size) * 1mm
  place(top + left, dx: placement.x * 1mm + dx, dy: placement.y * 1mm + dy, box(width: room, height: room, align(start, content)))
}

#let fixed-page(one, contents) = {
  let (width, height) = in-mm(one.size)
  page(width: width, height: height, margin: 0mm, fill: if one.is_transparent { none } else { white }, {
    if one.caption != "" { place(top + left, dx: 16mm, dy: 3.5mm, text(size: 6pt, fill: luma(90), one.caption)) }
    if one.window == none {
      for placement in one.placements { placed(placement, contents, 0mm, 0mm) }
    } else {
      let (x, y, across, down) = in-mm(one.window)
      let inside = for placement in one.placements { placed(placement, contents, -x, -y) }
      place(top + left, dx: x, dy: y, box(width: across, height: down, clip: true, stroke: 0.3pt + luma(120), inside))
    }
    for (start, end, is-faint) in one.lines {
      place(top + left, line(start: in-mm(start), end: in-mm(end), stroke: if is-faint { 0.2pt + luma(170) } else { 0.4pt }))
    }
  })
}

#context {
  let shares = kit.artworks.map(one => {
    if one.sort == "card" and not is-a-playing-card(one.face) { fit(one.face, kit.pictures, ..face-size(one)) } else { 1 }
  })
  let cards-with(test) = kit.artworks.zip(shares).filter(((_, share)) => test(share)).map(((one, _)) => one.face).dedup()
  let too-long = cards-with(share => share == none)
  let shrunk = cards-with(share => share != none and share < 0.75)
  let contents = kit.artworks.enumerate().map(((number, one)) => drawn(one, number, shares.at(number)))

  // It stands in the background, since anything between two pages would make a page of its own.
  let told = (shrunk: shrunk.map(face => face.name), too_long: too-long.map(face => face.name))
  set page(background: context if here().page() == 1 [#metadata(told + (pages: counter(page).final().first())) <told>])

  let sheet = if kit.reference != none { page(reference(kit.title, kit.reference, paper-width - 2 * margin)) }
  if kit.is_pdf {
    sheet
    if kit.is_duplex and sheet != none and kit.pages.len() > 0 { pagebreak(weak: true, to: "odd") }
  }
  for one in kit.pages { fixed-page(one, contents) }
  if not kit.is_pdf { sheet }
  if too-long.len() > 0 {
    page({
      heading[Too long for a card]
      for face in too-long { block(above: 1.5em, halves(face, kit.pictures, paper-width - 2 * margin, 0pt, true).join()) }
    })
  }
}
