  # Appended to star.yml for the backdated case. A customer's move leaves the totals by category
  # as they were, so it takes this rollup to show which periods were rewritten.
  sales_by_state:
    from: sales_order_fact
    every: hour
    by: [customer_dim.customer_state]
    measures: {amount: sum(order_amount), orders: count(*)}
