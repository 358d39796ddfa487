-- A vendor's database. It offers a view for reports, and no column says when a row changed.
CREATE SCHEMA erp;
CREATE TABLE erp.part (part_number integer PRIMARY KEY, name text, price numeric(9, 2));
INSERT INTO erp.part SELECT n, 'Part ' || md5(n::text), 10 FROM generate_series(1, 50000) AS n;
CREATE VIEW erp.part_report AS SELECT part_number, name, price FROM erp.part;

GRANT USAGE ON SCHEMA erp TO PUBLIC;
GRANT SELECT ON erp.part_report TO PUBLIC;
