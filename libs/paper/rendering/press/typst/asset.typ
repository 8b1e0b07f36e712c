// One page of an uploaded file, and its size in points.
#let asset = image("asset", format: sys.inputs.format, page: int(sys.inputs.page))
#asset
#context {
  let size = measure(asset)
  [#metadata((width: size.width.pt(), height: size.height.pt())) <answer>]
}
