-- The customer dimension by hand, for DuckDB and PostgreSQL, from a fresh extract in `customer`.
-- It keeps no record of the changes, so it cannot be rebuilt, and a delete only ends a version.
CREATE SEQUENCE IF NOT EXISTS surrogate_key;
CREATE TABLE IF NOT EXISTS customer_dim (
    customer_sk bigint, customer_number int, customer_name text, customer_street_address text,
    customer_zip_code int, customer_city text, customer_state text, valid_from timestamp,
    valid_to timestamp, is_current boolean);

CREATE TEMP TABLE changed AS
SELECT customer_number, s.updated_at
FROM customer_dim AS d LEFT JOIN customer AS s USING (customer_number)
WHERE is_current
  AND (d.customer_street_address, d.customer_zip_code, d.customer_city, d.customer_state)
      IS DISTINCT FROM
      (s.customer_street_address, s.customer_zip_code, s.customer_city, s.customer_state);

UPDATE customer_dim AS d SET valid_to = coalesce(updated_at, localtimestamp), is_current = false
FROM changed WHERE is_current AND d.customer_number = changed.customer_number;

UPDATE customer_dim AS d SET customer_name = s.customer_name
FROM customer AS s
WHERE d.customer_number = s.customer_number AND d.customer_name IS DISTINCT FROM s.customer_name;

INSERT INTO customer_dim
SELECT nextval('surrogate_key'), *, timestamp '9999-12-31', true
FROM customer AS s
WHERE NOT EXISTS (SELECT 1 FROM customer_dim WHERE is_current AND customer_number = s.customer_number);
