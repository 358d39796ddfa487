timezone: Europe/London

sources:
  shop: sqlite:shop.db

feeds:
  # These say nothing of when they changed. What a night finds counts for the day before it.
  customer: {from: shop.customer, changed_at: previous_run}
  product: {from: shop.product, changed_at: previous_run}
  sales_order: {from: shop.sales_order, capture: watermark, watermark: entry_date, deletes: apply}

dimensions:
  customer_dim: {from: customer, surrogate_key: customer_sk, history: [city], overwrite: [name]}
  product_dim: {from: product, surrogate_key: product_sk, history: [name, category]}
  date_dim: {calendar: {from: 2025-01-01, to: 2030-12-31}, surrogate_key: date_sk}

facts:
  sales_fact:
    from: sales_order
    time: order_date
    dimensions:
      customer_sk: customer_dim(customer_number)
      product_sk: product_dim(product_code)
      date_sk: date_dim(order_date)
    columns: [amount]

rollups:
  daily_sales:
    from: sales_fact
    every: day
    by: [customer_dim.city]
    measures: {orders: count(*), amount: sum(amount)}

jobs:
  nightly: {schedule: "0 2 * * *", retries: 3}
