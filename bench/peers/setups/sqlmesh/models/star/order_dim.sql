MODEL (name main.order_dim, kind INCREMENTAL_BY_UNIQUE_KEY (unique_key order_number));

SELECT order_sk, order_number FROM main.sales_order_fact WHERE entry_date > getvariable('mark')
