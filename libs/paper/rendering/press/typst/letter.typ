// Sets the letters in job.json. Text arrives as strings, which Typst never reads as markup.
//
// Typst reuses the layout of content that repeats, but only if nothing in it can be queried. That
// is why this uses `text`, `block` and `grid` where `strong`, `heading`, `list` and `table` would do.
#let job = json("job.json")
#let sheet = job.geometry
#let margin = sheet.margin.pairs().map(((side, size)) => (side, size * 1pt)).to-dict()
#let hairline = 0.4pt + luma(150)

#set document(date: none)
#set page(width: sheet.width * 1pt, height: sheet.height * 1pt, margin: margin)
// Fixed edges make a line one em high in every script. Only the fonts that were checked are used.
#set text(font: job.fonts, fallback: false, size: job.size * 1pt, top-edge: 0.77em, bottom-edge: -0.23em)
#set text(overhang: false, hyphenate: false)
#set par(leading: 0.42em, spacing: 1.3em, linebreaks: "simple")

#let run(it) = {
  if "image" in it { return box(image(it.image, width: it.width * 1pt, height: it.height * 1pt)) }
  let body = it.text
  if "bold" in it { body = text(weight: "bold", body) }
  if "italic" in it { body = text(style: "italic", body) }
  if "struck" in it { body = strike(body) }
  body
}
#let runs(all) = all.map(run).join()

#let table-of(it) = {
  let sides = (start: start, left: left, center: center, right: right)
  let (head, ..rows) = it.rows
  let headed = head.any(cell => cell.len() > 0)
  let header = grid.header(..head.map(cell => text(weight: "bold", [#runs(cell)])))
  grid(
    columns: it.widths.map(width => width * 1pt),
    align: it.align.map(side => sides.at(side)),
    inset: (x: 6pt, y: 5.5pt),
    stroke: (_, y) => (bottom: if headed and y == 0 { 0.8pt } else { hairline }),
    ..if headed { (header,) },
    ..rows.map(row => row.map(cell => [#runs(cell)])).flatten(),
  )
}

#let block-of(it, rtl) = {
  let inner(blocks) = blocks.map(each => block-of(each, rtl)).join()
  if it.kind == "paragraph" {
    block([#runs(it.runs)])
  } else if it.kind == "heading" {
    let size = (1.45em, 1.2em).at(it.level - 1, default: 1em)
    block(sticky: true, above: 1.8em, below: 1em, text(size: size, weight: "bold", [#runs(it.runs)]))
  } else if it.kind == "list" {
    let tight(item) = {
      set par(spacing: 0.65em)
      inner(item)
    }
    block(grid(
      columns: (auto, 1fr),
      column-gutter: 0.6em,
      row-gutter: 0.65em,
      align: (end, start),
      ..it.items.enumerate().map(((at, item)) => (h(0.3em) + it.markers.at(at), [#tight(item)])).flatten(),
    ))
  } else if it.kind == "quote" {
    let side = if rtl { "right" } else { "left" }
    block(stroke: ((side): 1.5pt + luma(170)), inset: ((side): 12pt, y: 3pt), inner(it.blocks))
  } else if it.kind == "table" {
    table-of(it)
  } else if it.kind == "rule" {
    line(length: 100%, stroke: hairline)
  } else {
    colbreak()
  }
}

#let blocks = job.blocks.map(it => {
  if it.rtl { text(dir: rtl, block(width: 100%, block-of(it, true))) } else { block-of(it, false) }
})

// Puts content at a point measured from the corner of the page.
#let at(x, y, body) = place(top + left, dx: x * 1pt - margin.left, dy: y * 1pt - margin.top, body)

// The lines were fitted without kerning, and postal scanners read separate letters best.
#let address(it) = {
  set text(size: it.size * 1pt, kerning: false, ligatures: false)
  set par(leading: it.gap * 1pt)
  it.text
}

#let letterhead(number) = image("letterhead.pdf", page: number, width: sheet.width * 1pt, height: sheet.height * 1pt, fit: "contain")

#let stationery(sender) = {
  if job.letterheadPages > 0 { at(0, 0, letterhead(1)) }
  for y in sheet.foldMarks { at(14, y, line(length: 10pt, stroke: hairline)) }
  let area = sheet.sender
  if sender != none and sender.masthead == none {
    at(area.x, area.y, address(sender))
  } else if sender != none {
    let underlined = block(stroke: (bottom: hairline), outset: (bottom: 2pt), address(sender))
    at(area.x, area.y, block(height: area.height * 1pt, align(bottom, underlined)))
    if job.letterheadPages == 0 {
      let (name, ..rest) = sender.masthead
      at(area.x, 50, block(width: 100%, {
        block(below: 7pt, text(size: 15pt, weight: "bold", name))
        text(size: 9pt, fill: luma(70), rest.join(" · "))
      }))
    }
  }
  v(sheet.bodyTop * 1pt - margin.top)
}

#let (home, abroad) = ("home", "abroad").map(to => stationery(if job.senders != none { job.senders.at(to) }))

#let codes = read("codes", encoding: none)
#let qr-code(pixels, side) = {
  let module = sheet.qr.width * 1pt / (side + 8)
  let format = (encoding: "luma8", width: side, height: side)
  at(sheet.qr.x, sheet.qr.y, block(
    fill: white,
    inset: 4 * module,
    image(pixels, format: format, width: side * module, scaling: "pixelated"),
  ))
}

#let content-of(letter) = {
  if letter.abroad { abroad } else { home }
  if letter.address != none { at(sheet.recipient.x, sheet.recipient.y, address(letter.address)) }
  if letter.qr != none {
    let (start, side) = letter.qr
    qr-code(codes.slice(start, count: side * side), side)
  }
  for index in letter.blocks { blocks.at(index) }
}

#if job.flowing {
  for (index, letter) in job.letters.enumerate() {
    let (first, last) = (label("first-" + str(index)), label("last-" + str(index)))
    let behind = context {
      let start = locate(first).page()
      let (number, total) = (here().page() - start + 1, locate(last).page() - start + 1)
      if number > 1 and job.letterheadPages > 1 { place(top + left, letterhead(2)) }
      if total > 1 {
        let count = text(size: 8pt, fill: luma(70), str(number) + " / " + str(total))
        place(bottom + right, dx: -margin.right, dy: 16pt - margin.bottom, count)
      }
    }
    page(background: if job.drawing { behind }, {
      [#metadata(none)#first]
      content-of(letter)
      [#metadata(none)#last]
      if index == 0 {
        context {
          let page-of(end, index) = locate(label(end + str(index))).page()
          let counts = range(job.letters.len()).map(at => page-of("last-", at) - page-of("first-", at) + 1)
          [#metadata(counts) <answer>]
        }
      }
    })
    if job.duplex { pagebreak(to: "odd", weak: true) }
  }
} else {
  for letter in job.letters {
    content-of(letter)
    pagebreak(weak: true)
    if job.duplex { page[] }
  }
}
