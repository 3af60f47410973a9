// The reference sheet, from the data of `reference.py`.
#import "face.typ": breakable

#let rows(title, columns, cells, head: ()) = if cells.len() > 0 {
  heading(level: 2, title)
  table(
    columns: columns, stroke: (x, y) => (bottom: 0.3pt + luma(200)), inset: (x: 4pt, y: 3.5pt),
    ..if head.len() > 0 { (table.header(..head.map(strong)),) },
    ..cells.map(row => (strong(breakable(row.first())), ..row.slice(1).map(breakable))).flatten(),
  )
}

#let reference(title, players, sheet) = {
  set text(size: 9pt)
  heading(level: 1, breakable(title))
  [Players: #players. #breakable(sheet.doc)]
  if sheet.credit != "" { block(text(size: 8pt, fill: luma(70), breakable(sheet.credit))) }
  rows("Components", (auto, auto, 1fr, 1fr), sheet.components, head: ("", "in all", "which", ""))
  rows("By player count", (auto, ..sheet.counts.map(_ => auto), 1fr), sheet.tables, head: ("players", ..sheet.counts, ""))
  rows("Numbers", (auto, auto, 1fr), sheet.numbers)
  if sheet.phases.len() > 0 { heading(level: 2)[Phases, in order] }
  for (depth, name, words) in sheet.phases {
    block(inset: (left: depth * 6mm), spacing: 0.7em, { if depth == 0 { strong(breakable(name)) } else { breakable(name) }; h(0.8em); breakable(words) })
  }
  rows("Actions", (32mm, 1fr), sheet.actions)
  rows("Powers", (32mm, 1fr), sheet.powers)
  rows("No text yet", (32mm, 1fr), sheet.untold)
}
