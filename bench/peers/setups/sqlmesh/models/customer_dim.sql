MODEL (name main.customer_dim, kind VIEW);

SELECT (customer_number::bigint * 4294967296 + epoch(h.valid_from)::bigint)::bigint AS customer_sk,
       customer_number, customer_name, customer_street_address, customer_zip_code, customer_city,
       customer_state, h.valid_from, coalesce(h.valid_to, '9999-12-31')::timestamp AS valid_to,
       h.valid_to IS NULL AS is_current
FROM main.customer_history AS h
