MODEL (name main.date_dim, kind FULL);

SELECT strftime(d, '%Y%m%d')::int AS date_sk, d::date AS date
FROM generate_series(timestamp '2000-01-01', timestamp '2040-12-31', interval '1 day') AS days(d)
