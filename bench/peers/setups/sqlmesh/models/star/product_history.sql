MODEL (
  name main.product_history,
  kind SCD_TYPE_2_BY_COLUMN (
    unique_key product_code, columns (product_name, product_category), invalidate_hard_deletes true
  )
);

SELECT product_code::int, product_name::text, product_category::text FROM shop.public.product
