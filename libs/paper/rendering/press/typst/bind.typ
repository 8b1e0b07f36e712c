// Finished PDF files, one after another.
#let job = json("job.json")
#set document(date: none)
#set page(width: job.width * 1pt, height: job.height * 1pt, margin: 0pt)
#for (file, pages) in job.pageCounts.enumerate() {
  for number in range(1, pages + 1) {
    page(image(str(file) + ".pdf", page: number, width: 100%, height: 100%))
  }
}
