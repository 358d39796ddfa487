select {{ version_key('customer_number') }} as customer_sk, customer_number, customer_name,
       customer_street_address, customer_zip_code, customer_city, customer_state,
       dbt_valid_from as valid_from, coalesce(dbt_valid_to, '9999-12-31') as valid_to,
       dbt_valid_to is null as is_current
from {{ ref('customer_history') }}
