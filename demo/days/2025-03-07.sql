-- Friday: two pieces of news from Tuesday arrive, an order and a move.

INSERT INTO sales_order VALUES
  (106, 1, 3, '2025-03-04 14:00:00', '2025-03-07 09:30:00', 60.00);

UPDATE customer SET city = 'Wells', as_of = '2025-03-04 08:00:00' WHERE customer_number = 3;
