CREATE TABLE sales_order AS FROM shop.sales_order;
