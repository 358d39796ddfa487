CREATE INDEX IF NOT EXISTS by_customer ON customer_dim (customer_number);
ANALYZE customer_dim (customer_number, valid_from, valid_to, is_current);
