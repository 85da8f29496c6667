template:
  bootstrap: 5

reference:
  - title: Data in
    contents: [as_box_tensor, box_tensor-methods, transforms, read_tensor, write_tensor]
  - title: Fitting
    contents: [boxclust, nclusterbox, steps, getf, box_factorize]
  - title: Results
    contents:
      [box_summary, plot.box_summary, box_members, box_annotate, box_assign, predict.box_summary, box_elbow, compare, box_stability]
  - title: Streams
    contents: [dense_alert, dense_stream]
  - title: Example data and limits
    contents: [nyc_routes, box_simulate, boxclust-limits]

articles:
  - title: Articles
    navbar: ~
    contents: [boxclust, expression, baskets, streams, testing, choosing, paper, migrating]
