sources:
  shop: ${SHOP_URL}

feeds:
  customer: {from: shop.customer, changed_at: updated_at}
  product: {from: shop.product}
  sales_order: {from: shop.sales_order, capture: watermark, watermark: entry_date, deletes: keep}

dimensions:
  customer_dim:
    from: customer
    surrogate_key: customer_sk
    history: [customer_street_address, customer_zip_code, customer_city, customer_state]
    overwrite: [customer_name]
  product_dim: {from: product, surrogate_key: product_sk, history: [product_name, product_category]}
  order_dim: {from: sales_order, surrogate_key: order_sk}
  date_dim: {calendar: {from: 2000-01-01, to: 2040-12-31}, surrogate_key: date_sk}

facts:
  sales_order_fact:
    from: sales_order
    time: order_date
    dimensions:
      order_sk: order_dim(order_number)
      customer_sk: customer_dim(customer_number)
      product_sk: product_dim(product_code)
      date_sk: date_dim(order_date)
    columns: [order_amount]

rollups:
  sales_by_hour:
    from: sales_order_fact
    every: hour
    by: [product_dim.product_category]
    measures: {amount: sum(order_amount), orders: count(*)}
