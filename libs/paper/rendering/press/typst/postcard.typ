// Sets the postcards in job.json. A message that is too long runs on to another page, which the
// press finds by counting.
#import "parts.typ": *
#show: styled

// Upright artwork is turned to lie on the card.
#let front = if job.front != none {
  let (width, height) = (sheet.width * 1pt, sheet.height * 1pt)
  if job.front.isUpright {
    rotate(-90deg, reflow: true, image("front", width: height, height: width, fit: "cover"))
  } else {
    image("front", width: width, height: height, fit: "cover")
  }
}

#let (home, abroad) = ("home", "abroad").map(to => {
  if job.senders != none { at(sheet.sender.x, sheet.sender.y, address(job.senders.at(to))) }
})

// A QR code takes the end of the message's room.
#let margin-of(letter) = if letter.hasCode {
  (..margin, bottom: (sheet.height - sheet.qr.y) * 1pt)
} else { margin }

#let back-of(letter) = {
  if letter.abroad { abroad } else { home }
  address-and-code(letter)
  for index in letter.blocks { blocks.at(index) }
}

#for (index, letter) in job.letters.enumerate() {
  if job.side != "back" { page(margin: 0pt, [#front]) }
  if job.side != "front" {
    let back = back-of(letter)
    page(margin: margin-of(letter), if job.flowing { counted(index, back) } else { back })
  }
}
