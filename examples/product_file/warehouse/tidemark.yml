sources:
  drop: ${DROP_URL}

feeds:
  product_file:
    source: drop
    files: product*.dat
    format: csv
    header: false
    fields: {product_id: integer, product_name: text, location: text}
    key: product_id
  loc_std:
    files: loc_std.csv
    fields: {loc_id: integer, loc_name: text}
    key: loc_id

tables:
  stg_product:
    from: product_file
    lookups:
      - {from: loc_std, match: {location: loc_name}, take: [loc_id]}
    columns: [product_id, product_name, loc_id]
    reject_limit: unlimited

exports:
  tgt_product: {from: stg_product, to: out/tgt_product.parquet, parts: 2}

# Under `tidemark serve`: each Tuesday from 04:00, as soon as the week's file is there.
jobs:
  weekly_products:
    schedule: FREQ=WEEKLY;BYDAY=TUE;BYHOUR=4
    wait_for: {feed: product_file, every: 5m, until: "08:00"}
