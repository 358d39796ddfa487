-- :new_orders orders are entered at :now, one in a hundred of them up to three days late.

INSERT INTO sales_order
SELECT n, 1 + pick(n, 11, customers), 1 + pick(n, 12, products),
       :'now'::timestamp - CASE WHEN pick(n, 13, 100) = 0 THEN pick(n, 14, 259200) ELSE 0 END * interval '1 second',
       :'now'::timestamp,
       (100 + pick(n, 15, 99900)) / 100.0
FROM (SELECT max(order_number) FROM sales_order) AS o(orders),
     (SELECT max(customer_number) FROM customer) AS c(customers),
     (SELECT max(product_code) FROM product) AS p(products),
     generate_series(orders + 1, orders + :new_orders) AS n;
