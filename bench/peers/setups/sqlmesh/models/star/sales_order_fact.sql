MODEL (name main.sales_order_fact, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key order_number));

SELECT o.order_number::int, o.order_date::timestamp, o.entry_date::timestamp,
       o.order_number::bigint AS order_sk, coalesce(c.customer_sk, 0)::bigint AS customer_sk,
       coalesce(p.product_sk, 0)::bigint AS product_sk, d.date_sk::int, o.order_amount::decimal(10, 2)
FROM shop.public.sales_order AS o
JOIN main.date_dim AS d ON d.date = o.order_date::date
LEFT JOIN main.customer_dim AS c
    ON c.customer_number = o.customer_number AND o.order_date >= c.valid_from AND o.order_date < c.valid_to
LEFT JOIN main.product_dim AS p
    ON p.product_code = o.product_code AND o.order_date >= p.valid_from AND o.order_date < p.valid_to
WHERE o.entry_date > getvariable('mark')
