sources:
  shop: sqlite:shop.db
feeds:
  customer: {from: shop.customer}
  sale: {from: shop.sale, capture: watermark, watermark: id, deletes: apply}
  region: {files: region.csv, key: city, settle: 0s}
tables:
  placed: {from: customer, lookups: [{from: region, match: city, take: region}]}
dimensions:
  customer_dim: {from: placed, surrogate_key: sk, history: [city, region]}
facts:
  sale_fact: {from: sale, time: sold, dimensions: {sk: customer_dim(customer)}, columns: [amount]}
rollups:
  yearly: {from: sale_fact, every: year, by: [customer_dim.region], measures: {total: sum(amount)}}
