{{ config(materialized='table', post_hook="{{ indexes({'product_sk': 'btree'}) }}") }}
select {{ version_key('product_code') }} as product_sk, product_code, product_name, product_category,
       coalesce(lag(dbt_valid_to) over (partition by product_code order by dbt_valid_from),
                '1900-01-01') as valid_from,
       coalesce(dbt_valid_to, '9999-12-31') as valid_to
from {{ ref('product_history') }}
