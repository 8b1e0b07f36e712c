// Every page of several uploaded files.
#for (file, pages) in json(bytes(sys.inputs.pages)) {
  for number in range(1, pages + 1) { image(file, page: number, width: 1cm, height: 1cm) }
}
