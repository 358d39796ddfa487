shop:
  outputs:
    # The models read the source directly, through DuckDB's parallel binary scan.
    duckdb:
      type: duckdb
      path: "{{ env_var('WAREHOUSE') }}"
      threads: "{{ env_var('CORES') | int }}"
      attach:
        - {path: "{{ env_var('SHOP_URL') }}", type: postgres, alias: shop, read_only: true}
    # They read what ../sql/postgres has just extracted.
    postgres:
      type: postgres
      host: 127.0.0.1
      port: "{{ env_var('PORT') | int }}"
      user: postgres
      password: "{{ env_var('PASSWORD') }}"
      dbname: "{{ env_var('DATABASE') }}"
      schema: public
      threads: "{{ env_var('CORES') | int }}"
