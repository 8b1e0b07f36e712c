// What letters and postcards share. Text arrives as strings, which Typst never reads as markup.
//
// Typst reuses the layout of content that repeats, but only if nothing in it can be queried. That
// is why this uses `text`, `block` and `grid` where `strong`, `heading`, `list` and `table` would do.
#let job = json("job.json")
#let sheet = job.geometry
#let margin = sheet.margin.pairs().map(((side, size)) => (side, size * 1pt)).to-dict()
#let hairline = 0.4pt + luma(150)

#let styled(body) = {
  set document(date: none)
  set page(width: sheet.width * 1pt, height: sheet.height * 1pt, margin: margin)
  // Fixed edges make a line one em high in every script. Only the fonts that were checked are used.
  set text(font: job.fonts, fallback: false, size: sheet.fontSize * 1pt, top-edge: 0.77em, bottom-edge: -0.23em)
  set text(overhang: false, hyphenate: false)
  set par(leading: 0.42em, spacing: 1.3em, linebreaks: "simple")
  body
}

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
#let placer(x, y) = place.with(top + left, dx: x * 1pt - margin.left, dy: y * 1pt - margin.top)
#let at(x, y, body) = placer(x, y)(body)

// The lines were fitted without kerning, and postal scanners read separate sans-serif letters best.
#let address(it) = {
  set text(font: job.addressFonts, size: it.size * 1pt, kerning: false, ligatures: false)
  set par(leading: it.gap * 1pt)
  it.text
}

#let return-address(it) = {
  let area = sheet.sender
  if sheet.senderStyle == "block" { return at(area.x, area.y, address(it)) }
  let underlined = block(stroke: (bottom: hairline), outset: (bottom: 2pt), address(it))
  at(area.x, area.y, block(height: area.height * 1pt, align(bottom, underlined)))
}

#let codes = read("codes", encoding: none)
#let (at-recipient, at-code) = (sheet.recipient, sheet.qr).map(area => placer(area.x, area.y))
#let code-image = image.with(width: sheet.qr.width * 1pt, scaling: "pixelated")

// What is particular to one letter's first page, or to one postcard's back. Typst hashes and stores
// each call of a function that is written here, so this makes few.
#let address-and-code(letter) = {
  if letter.address != none {
    let lines = address(letter.address)
    at-recipient(if sheet.recipientAlign == "top" { lines } else {
      block(height: sheet.recipient.height * 1pt, align(bottom, lines))
    })
  }
  if letter.qr != none {
    let (start, side) = letter.qr
    let format = (encoding: "luma8", width: side, height: side)
    at-code(code-image(codes.slice(start, count: side * side), format: format))
  }
}

// Marks where each letter starts and ends, and leaves every letter's number of pages as the answer.
#let counted(index, body) = {
  [#metadata(none)#label("first-" + str(index))]
  body
  [#metadata(none)#label("last-" + str(index))]
  if index == 0 {
    context {
      let page-of(end, index) = locate(label(end + str(index))).page()
      let counts = range(job.letters.len()).map(at => page-of("last-", at) - page-of("first-", at) + 1)
      [#metadata(counts) <answer>]
    }
  }
}
