-- The rest of the star by hand, from fresh extracts in `product` and `new_orders`.
-- It infers no members, and a backdated change moves no facts that are already loaded.
CREATE TABLE IF NOT EXISTS product_dim (
    product_sk bigint, product_code int, product_name text, product_category text,
    valid_from timestamp, valid_to timestamp);
CREATE TABLE IF NOT EXISTS order_dim (order_sk bigint, order_number int);
CREATE TABLE IF NOT EXISTS date_dim AS
SELECT (extract(year FROM d) * 10000 + extract(month FROM d) * 100 + extract(day FROM d))::int AS date_sk,
       d::date AS date
FROM generate_series(timestamp '2000-01-01', timestamp '2040-12-31', interval '1 day') AS days(d);
CREATE TABLE IF NOT EXISTS sales_order_fact (
    order_number int, order_date timestamp, order_sk bigint, customer_sk bigint, product_sk bigint,
    date_sk int, order_amount numeric(10, 2));
CREATE TABLE IF NOT EXISTS sales_by_hour (
    period_start timestamp, product_category text, amount numeric(18, 2), orders bigint);

UPDATE product_dim AS d SET valid_to = localtimestamp
WHERE valid_to = '9999-12-31' AND NOT EXISTS (
    SELECT 1 FROM product
    WHERE product_code = d.product_code AND product_name = d.product_name
      AND product_category = d.product_category);

INSERT INTO product_dim
SELECT nextval('surrogate_key'), product.*, coalesce(ended, '1900-01-01'), timestamp '9999-12-31'
FROM product
LEFT JOIN (SELECT product_code, max(valid_to) AS ended FROM product_dim GROUP BY 1) AS known
    USING (product_code)
WHERE ended IS DISTINCT FROM timestamp '9999-12-31';

INSERT INTO order_dim
SELECT order_number, order_number FROM new_orders
WHERE order_number > (SELECT coalesce(max(order_number), 0) FROM order_dim);

DELETE FROM sales_order_fact WHERE order_number IN (SELECT order_number FROM new_orders);
INSERT INTO sales_order_fact
SELECT order_number, order_date, order_number, coalesce(customer_sk, 0), coalesce(product_sk, 0),
       date_sk, order_amount
FROM new_orders AS o
JOIN date_dim ON date_dim.date = order_date::date
LEFT JOIN customer_dim AS c
    ON c.customer_number = o.customer_number AND order_date >= c.valid_from AND order_date < c.valid_to
LEFT JOIN product_dim AS p
    ON p.product_code = o.product_code AND order_date >= p.valid_from AND order_date < p.valid_to;

CREATE TEMP TABLE touched AS SELECT date_trunc('hour', min(order_date)) AS since FROM new_orders;
DELETE FROM sales_by_hour WHERE period_start >= (SELECT since FROM touched);
INSERT INTO sales_by_hour
SELECT date_trunc('hour', order_date), product_category, sum(order_amount), count(*)
FROM sales_order_fact LEFT JOIN product_dim USING (product_sk)
WHERE order_date >= (SELECT since FROM touched)
GROUP BY 1, 2;
