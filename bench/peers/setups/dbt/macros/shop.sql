{% macro extracted(table) %}{{ 'shop.' if target.type == 'duckdb' }}public.{{ table }}{% endmacro %}

{# A whole number, which is cheaper to store and to join than the text in dbt_scd_id. #}
{% macro version_key(key) %}
    {{ key }}::bigint * 4294967296 + floor(date_part('epoch', dbt_valid_from))::bigint
{% endmacro %}

{# The result of a query, as a literal that the planner can use. #}
{% macro literal(sql) %}'{{ run_query(sql)[0][0] if execute }}'{% endmacro %}

{# For a hook. DuckDB is faster without. #}
{% macro indexes(columns) %}
    {% if target.type == 'postgres' %}
        {% for column, method in columns.items() %}
        create index if not exists {{ this.name }}_{{ column }} on {{ this }} using {{ method }} ({{ column }});
        {% endfor %}
        analyze {{ this }} ({{ columns | join(', ') }})
    {% endif %}
{% endmacro %}
