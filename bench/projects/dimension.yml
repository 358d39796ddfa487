sources:
  shop: ${SHOP_URL}

feeds:
  customer: {from: shop.customer, changed_at: updated_at}

dimensions:
  customer_dim:
    from: customer
    surrogate_key: customer_sk
    history: [customer_street_address, customer_zip_code, customer_city, customer_state]
    overwrite: [customer_name]
