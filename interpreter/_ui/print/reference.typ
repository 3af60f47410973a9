// The reference sheet, from the data of `reference.py`.
#import "text.typ": breakable, direction-of, paragraphs

#let cell(words, width) = for line in words.split("\n") {
  let direction = direction-of(line)
  set text(dir: direction)
  align(if direction == rtl { right } else { left }, block(spacing: 0.5em, breakable(line, width)))
}

#let listing((title, widths, rows, headings), width) = {
  let limits = widths.map(share => if share == 0 { width / 4 } else { 0.55 * width * share / widths.sum() })
  let cells(row) = row.zip(limits).enumerate().map(((at, (words, limit))) => {
    let content = cell(words, calc.max(limit, 30mm))
    if at == 0 { strong(content) } else { content }
  })
  heading(level: 2, title)
  table(
    columns: widths.map(share => if share == 0 { auto } else { share * 1fr }),
    stroke: (x, y) => (bottom: 0.3pt + luma(200)),
    inset: (x: 4pt, y: 3.5pt),
    ..if headings.len() > 0 { (table.header(..headings.map(strong)),) },
    ..rows.map(cells).flatten(),
  )
}

#let reference(title, sheet, width) = {
  set text(size: 9pt)
  heading(level: 1, paragraphs(title, width))
  paragraphs(sheet.introduction, width)
  if sheet.credit != "" { text(size: 8pt, fill: luma(70), paragraphs(sheet.credit, width)) }
  for table in sheet.tables { listing(table, width) }
}
