{{ config(materialized='incremental', incremental_strategy='append',
          post_hook="{{ indexes({'order_number': 'btree'}) }}") }}
select order_sk, order_number from {{ ref('sales_order_fact') }}
{% if is_incremental() %}
where order_number > {{ literal('select max(order_number) from ' ~ this) }}
{% endif %}
