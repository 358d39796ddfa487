MODEL (
  name main.sales_by_hour,
  kind INCREMENTAL_BY_UNIQUE_KEY (unique_key (period_start, product_category))
);

SELECT date_trunc('hour', order_date)::timestamp AS period_start, product_category,
       sum(order_amount)::decimal(18, 2) AS amount, count(*)::bigint AS orders
FROM main.sales_order_fact LEFT JOIN main.product_dim USING (product_sk)
WHERE order_date >= (SELECT date_trunc('hour', min(order_date)) FROM main.sales_order_fact
                     WHERE entry_date > getvariable('mark'))
GROUP BY 1, 2
