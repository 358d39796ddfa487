CREATE TEMP TABLE product AS FROM shop.product;

-- At first all orders, by the parallel scan. Later those past the mark, by the source's index.
CREATE TABLE IF NOT EXISTS mark (entry_date timestamp);
SET VARIABLE mark = (SELECT max(entry_date) FROM mark);
CREATE TEMP TABLE new_orders AS
FROM shop.sales_order WHERE getvariable('mark') IS NULL
UNION ALL
FROM postgres_query('shop', format('SELECT * FROM sales_order WHERE entry_date > ''{}''',
                                   coalesce(getvariable('mark'), 'infinity')));
INSERT INTO mark SELECT max(entry_date) FROM new_orders;
