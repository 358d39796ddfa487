MODEL (
  name main.customer_history,
  kind SCD_TYPE_2_BY_TIME (unique_key customer_number, invalidate_hard_deletes true)
);

SELECT customer_number::int, customer_name::text, customer_street_address::text,
       customer_zip_code::int, customer_city::text, customer_state::text, updated_at::timestamp
FROM shop.public.customer
