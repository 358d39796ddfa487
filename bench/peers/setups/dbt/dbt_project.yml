# The star in dbt: snapshots for the history, and incremental models for all that is large.
name: shop
profile: shop
flags: {send_anonymous_usage_stats: false}
snapshots:
  shop: {+hard_deletes: invalidate}
models:
  shop: {+incremental_strategy: delete+insert}
