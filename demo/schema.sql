-- The order system of a coffee roaster. Like most, it knows only how things stand now.

CREATE TABLE customer (
  customer_number INTEGER PRIMARY KEY,
  name            TEXT NOT NULL,
  city            TEXT NOT NULL,
  as_of           DATETIME NOT NULL  -- since when this row has been true
);

CREATE TABLE product (
  product_code INTEGER PRIMARY KEY,
  name         TEXT NOT NULL,
  category     TEXT NOT NULL
);

CREATE TABLE sales_order (
  order_number    INTEGER PRIMARY KEY,
  customer_number INTEGER NOT NULL REFERENCES customer,
  product_code    INTEGER NOT NULL REFERENCES product,
  order_date      DATETIME NOT NULL,  -- when the customer ordered
  entry_date      DATETIME NOT NULL,  -- when the order was typed in
  amount          DECIMAL(10, 2) NOT NULL
);
