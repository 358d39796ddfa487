{% snapshot customer_history %}
{{ config(unique_key='customer_number', strategy='timestamp', updated_at='updated_at',
          post_hook="{{ indexes({'customer_number': 'btree'}) }}") }}
select * from {{ extracted('customer') }}
{% endsnapshot %}

{% snapshot product_history %}
{{ config(unique_key='product_code', strategy='check', check_cols=['product_name', 'product_category']) }}
select * from {{ extracted('product') }}
{% endsnapshot %}
