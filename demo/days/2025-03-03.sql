-- Monday: three customers, three products and the first orders.

INSERT INTO customer VALUES
  (1, 'Lantern Cafe',     'Leeds', '2025-01-06 09:00:00'),
  (2, 'Blue Door Bakery', 'Leeds', '2025-01-20 09:00:00'),
  (3, 'Old Mill Hotel',   'Bath',  '2025-02-10 09:00:00');

INSERT INTO product VALUES
  (1, 'House blend', 'Coffee'),
  (2, 'Espresso',    'Coffee'),
  (3, 'Assam',       'Tea');

INSERT INTO sales_order VALUES
  (101, 1, 1, '2025-03-03 09:15:00', '2025-03-03 09:15:00', 120.00),
  (102, 2, 2, '2025-03-03 11:40:00', '2025-03-03 11:40:00',  80.00),
  (103, 3, 3, '2025-03-03 15:05:00', '2025-03-03 15:05:00',  45.50);
