{{ config(materialized='incremental', unique_key='period_start') }}
{% set facts = ref('sales_order_fact') %}
select date_trunc('hour', order_date) as period_start, product_category, sum(order_amount) as amount,
       count(*) as orders, max(entry_date) as entry_date
from {{ facts }} left join {{ ref('product_dim') }} using (product_sk)
{% if is_incremental() %}
{% set mark = literal('select max(entry_date) from ' ~ this) %}
where order_date >= {{ literal("select date_trunc('hour', coalesce(min(order_date), '9999-12-31'))
                                from " ~ facts ~ " where entry_date > " ~ mark) }}
{% endif %}
group by 1, 2
