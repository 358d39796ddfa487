-- The source at the second run, on 2025-05-02. At the first, customer 1 was in Bern.
CREATE TABLE customer (id integer PRIMARY KEY, city text);
CREATE TABLE sale (id integer PRIMARY KEY, customer integer, sold date, amount integer);
INSERT INTO customer VALUES (1, 'Graz');
INSERT INTO sale VALUES (1, 1, '2025-04-01', 10);
