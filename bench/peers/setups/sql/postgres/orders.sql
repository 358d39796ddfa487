DROP TABLE IF EXISTS product, new_orders;
CREATE UNLOGGED TABLE product (product_code int, product_name text, product_category text);
\copy product FROM PROGRAM 'psql -X "$SHOP_URL" -c "COPY product TO STDOUT (FORMAT binary)"' (FORMAT binary, FREEZE)

CREATE TABLE IF NOT EXISTS mark (entry_date timestamp);
SELECT coalesce(max(entry_date), '-infinity') AS mark FROM mark \gset
\set extract 'COPY (SELECT * FROM sales_order WHERE entry_date > ' :'mark' ') TO STDOUT (FORMAT binary)'
\setenv EXTRACT :extract
CREATE UNLOGGED TABLE new_orders (
    order_number int, customer_number int, product_code int, order_date timestamp,
    entry_date timestamp, order_amount numeric(10, 2));
\copy new_orders FROM PROGRAM 'psql -X "$SHOP_URL" -c "$EXTRACT"' (FORMAT binary, FREEZE)
INSERT INTO mark SELECT max(entry_date) FROM new_orders;
ANALYZE product, new_orders;
