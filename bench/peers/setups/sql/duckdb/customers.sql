CREATE TEMP TABLE customer AS FROM shop.customer;
