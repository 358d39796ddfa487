{{ config(materialized='table') }}
select (extract(year from d) * 10000 + extract(month from d) * 100 + extract(day from d))::int as date_sk,
       d::date as date
from generate_series(timestamp '2000-01-01', timestamp '2040-12-31', interval '1 day') as days(d)
