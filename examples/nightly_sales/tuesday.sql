UPDATE customer SET city = 'Leeds' WHERE customer_number = 1;
UPDATE sales_order SET amount = 70.00, entry_date = '2025-03-04 11:00' WHERE order_number = 2;
INSERT INTO sales_order VALUES
  (3, 1, 2, '2025-03-04 10:00', '2025-03-04 10:00', 150.00),
  (4, 1, 1, '2025-03-03 16:00', '2025-03-04 12:00', 20.00);
