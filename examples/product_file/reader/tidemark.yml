sources:
  warehouse: file:../warehouse/out

feeds:
  product: {source: warehouse, files: tgt_product*.parquet, key: product_id}
