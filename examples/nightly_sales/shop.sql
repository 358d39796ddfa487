CREATE TABLE customer (customer_number INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE product (product_code INTEGER PRIMARY KEY, name TEXT, category TEXT);
CREATE TABLE sales_order (
  order_number    INTEGER PRIMARY KEY,
  customer_number INTEGER REFERENCES customer,
  product_code    INTEGER REFERENCES product,
  order_date      DATETIME,  -- when the customer ordered
  entry_date      DATETIME,  -- when the row was last written
  amount          DECIMAL(10, 2)
);
CREATE INDEX sales_order_entry_date ON sales_order (entry_date);

INSERT INTO customer VALUES (1, 'Harbour Books', 'Hull'), (2, 'Fell Print', 'Kendal');
INSERT INTO product VALUES (1, 'A4 ream', 'Paper'), (2, 'Black toner', 'Ink');
INSERT INTO sales_order VALUES
  (1, 1, 1, '2025-03-03 09:00', '2025-03-03 09:00', 40.00),
  (2, 2, 2, '2025-03-03 14:00', '2025-03-03 14:00', 75.50);
