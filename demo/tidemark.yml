# A coffee roaster's warehouse. `tidemark run` keeps it in step with shop.db.

sources:
  shop: sqlite:shop.db

feeds:
  customer: {from: shop.customer, changed_at: as_of}
  product: {from: shop.product}
  sales_order: {from: shop.sales_order, capture: watermark, watermark: entry_date, deletes: keep}

dimensions:
  customer_dim:
    from: customer
    surrogate_key: customer_sk
    history: [city]      # a change starts a new version
    overwrite: [name]    # a change is written to every version
  product_dim: {from: product, surrogate_key: product_sk, history: [name, category]}
  date_dim: {calendar: {from: 2025-01-01, to: 2025-12-31}, surrogate_key: date_sk}

facts:
  sales_fact:
    from: sales_order
    time: order_date     # each order points at the versions in force at this time
    dimensions:
      customer_sk: customer_dim(customer_number)
      product_sk: product_dim(product_code)
      date_sk: date_dim(order_date)
    columns: [amount]

rollups:
  sales_by_city:
    from: sales_fact
    every: month
    by: [customer_dim.city]
    measures: {orders: count(*), amount: sum(amount)}
