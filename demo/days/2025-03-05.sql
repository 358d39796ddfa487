-- Wednesday: one customer moves, one is renamed, and two order again.

UPDATE customer SET city = 'York', as_of = '2025-03-05 08:00:00' WHERE customer_number = 1;

UPDATE customer SET name = 'Blue Door & Co', as_of = '2025-03-05 10:00:00'
WHERE customer_number = 2;

INSERT INTO sales_order VALUES
  (104, 1, 2, '2025-03-05 13:30:00', '2025-03-05 13:30:00', 200.00),
  (105, 3, 1, '2025-03-05 16:20:00', '2025-03-05 16:20:00', 300.00);
