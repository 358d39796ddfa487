{{ config(materialized='incremental', unique_key='order_number',
          post_hook="{{ indexes({'order_number': 'btree', 'entry_date': 'btree', 'order_date': 'brin'}) }}") }}
select order_number, order_date, entry_date, order_number::bigint as order_sk,
       coalesce(customer_sk, 0) as customer_sk, coalesce(product_sk, 0) as product_sk, date_sk,
       order_amount
from
{% if target.type == 'postgres' %}
    new_orders
{% elif is_incremental() %}
    postgres_query('shop', $$select * from sales_order
                             where entry_date > {{ literal('select max(entry_date) from ' ~ this) }}$$)
{% else %}
    {{ extracted('sales_order') }}
{% endif %} as o
join {{ ref('date_dim') }} as d on d.date = order_date::date
left join {{ ref('customer_dim') }} as c
    on c.customer_number = o.customer_number and order_date >= c.valid_from and order_date < c.valid_to
left join {{ ref('product_dim') }} as p
    on p.product_code = o.product_code and order_date >= p.valid_from and order_date < p.valid_to
