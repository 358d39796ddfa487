CREATE INDEX IF NOT EXISTS orders_by_number ON order_dim (order_number);
CREATE INDEX IF NOT EXISTS facts_by_number ON sales_order_fact (order_number);
CREATE INDEX IF NOT EXISTS facts_by_time ON sales_order_fact USING brin (order_date);
CREATE INDEX IF NOT EXISTS sales_by_time ON sales_by_hour USING brin (period_start);
