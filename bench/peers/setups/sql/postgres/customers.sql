-- Extraction for the hand-written SQL and for dbt, which has none: binary COPY to unlogged tables.
DROP TABLE IF EXISTS customer;
CREATE UNLOGGED TABLE customer (
    customer_number int, customer_name text, customer_street_address text, customer_zip_code int,
    customer_city text, customer_state text, updated_at timestamp);
\copy customer FROM PROGRAM 'psql -X "$SHOP_URL" -c "COPY customer TO STDOUT (FORMAT binary)"' (FORMAT binary, FREEZE)
ANALYZE customer (customer_number);
