MODEL (name main.product_dim, kind VIEW);

SELECT (product_code::bigint * 4294967296 + epoch(h.valid_from)::bigint)::bigint AS product_sk,
       product_code, product_name, product_category, h.valid_from,
       coalesce(h.valid_to, '9999-12-31')::timestamp AS valid_to
FROM main.product_history AS h
